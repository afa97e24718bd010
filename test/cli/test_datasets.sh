# Patterns, creak count, and the flags for data sets.
. test/cli/common.sh

put() {
    mkdir -p "$(dirname "$1")"
    cp "sources/${2:-first}.parquet" "$1"
}
put lake/y=1/a.parquet
put lake/y=1/_b.parquet
put lake/y=2/deep/c.parquet longer
put lake/top.parquet
put 'odd[1]/x[2].parquet'
echo text >lake/y=1/notes.txt

# matches PATTERN FILE...
matches() {
    run 0 cat --format csv --no-header --row-groups 0 --file-column f --columns f "$1"
    shift
    tr -d '\r' <out >found
    is found "$@"
}
matches 'lake/*.parquet' lake/top.parquet
matches 'lake/*/*.parquet' lake/y=1/a.parquet
matches 'lake/**/*.parquet' lake/top.parquet lake/y=1/a.parquet lake/y=2/deep/c.parquet
matches 'l?ke/y=[2-9]' lake/y=2/deep/c.parquet
matches 'lake/y=[!1]/' lake/y=2/deep/c.parquet
matches 'lake/y=2/**' lake/y=2/deep/c.parquet
matches 'lake/*/_*' lake/y=1/_b.parquet
matches "$PWD/lake/**/deep/*" "$PWD/lake/y=2/deep/c.parquet"
matches 'odd[1]/x[2].parquet' 'odd[1]/x[2].parquet'
matches 'odd[1]/*' 'odd[1]/x[2].parquet'
run 3 cat 'lake/*.absent'
has err '[lake/*.absent] No file has this name, or matches it as a pattern'

run 0 count 'lake/**/*.parquet'
is out 7
is err
run 0 count --where 'y = 2 AND id > 1' lake
is out 2
run 5 count lake
is out
has err notes.txt

run 0 cat --tail 1 --exclude-columns place,name --row-column r 'lake/y=*/**/*.parquet'
is out '{"id":3,"y":2,"r":2}'
run 2 cat --columns y lake/y=2
has err '--hive'
run 0 cat --hive --hive-type y=string --columns y --limit 1 lake/y=2
is out '{"y":"2"}'
run 2 cat --no-hive --columns y 'lake/y=*/**/*.parquet'
run 2 cat --hive-type y lake
has err 'KEY=TYPE'
run 2 cat --hive-type y=LIST lake
has err 'Flag --hive-type'
mkdir lake/_delta_log
run 7 count lake/y=2
has err '--ignore-table-log'
run 0 count --ignore-table-log lake/y=2
is out 3
run 0 verify lake/y=2
run 0 cat --union --columns id,added --where 'id > 1' datasets/old.parquet datasets/new.parquet
is out '{"id":2,"added":null}' '{"id":1099511627776,"added":true}'
run 0 cat --binary-as-strings --columns name --limit 1 sources/binary-name.parquet
is out '{"name":"ash"}'
echo 'Data sets are checked.'
