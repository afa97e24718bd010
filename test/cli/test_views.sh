# The flags that shape CSV, tables and inspect; and pipes as sources.
. test/cli/common.sh
trips=sound/trips.parquet

csv() {
    run 0 cat --format csv "$@"
    tr -d '\r' <out >lines
}

csv --delimiter '\t' --no-header --limit 1 --columns id,category,stops $trips
printf '1\tbus\t[]\n' | holds lines
csv --delimiter . --limit 1 --columns id,fare $trips
is lines 'id.fare' '1."38.25"'
csv --null NA --where 'fare IS NULL' --limit 1 --columns fare $trips
is lines fare NA
csv --null bus --limit 1 --columns category $trips
is lines category '"bus"'
csv --null 1 --limit 1 --columns id $trips
is lines id '"1"'
csv --fixed-times --limit 1 --columns started $trips
is lines started '2023-01-01T20:27:00.000Z'
run 2 cat --format csv --delimiter ab $trips
run 2 cat --format csv --delimiter '"' $trips
run 2 cat --format csv --null a,b $trips
is out
run 2 cat --no-header $trips
has err 'Flag --no-header needs --format csv'

run 0 cat --vertical --limit 2 --columns id,stops $trips
is out '-- record 1' 'id     1' 'stops  []' '' '-- record 2' 'id     2' 'stops  ["museum"]'
run 0 cat --fit --limit 1 --columns started,started,started,started,id $trips
is out 'started            started            started            started            id' \
    '-----------------  -----------------  -----------------  -----------------  --' \
    '2023-01-01T20:...  2023-01-01T20:...  2023-01-01T20:...  2023-01-01T20:...   1'
run 0 cat --fit --limit 1 --columns started,started,started,started,started,started,started,id $trips
is err 'note: 2 columns did not fit; see --columns and --vertical.'

run 0 inspect --summary --columns fare $trips
tail -n 1 out >last
is last '  fare    DOUBLE  UNCOMPRESSED      60      7   616           616'
run 2 inspect --summary --json $trips

command='pipes'
# shellcheck disable=SC2002
cat $trips | creak cat --columns id --limit 1 /dev/stdin >out
is out '{"id":1}'
mkfifo pipe
cat corrupt/flipped-bit.parquet >pipe &
run 5 cat --format none pipe
has err "[pipe: row group 1, column 'fare', page 1]"
echo 'The views are checked.'
