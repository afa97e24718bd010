# A file without a footer, from a typed schema and from none.
. test/cli/common.sh

columns='id BIGINT, category STRING, fare DOUBLE, year INT, started TIMESTAMPTZ, stops ARRAY<STRING>'
mkdir alone
head -c 2700 sound/trips.parquet >alone/cut.parquet
creak cat --limit 40 sound/trips.parquet >wanted

run 5 cat --salvage --schema "$columns" alone/cut.parquet
holds out <wanted
has err "the columns that were typed, with 'started' in milliseconds by its values (schema-typed)"
provoked schema-typed

echo "$columns" >columns.txt
run 5 repair --output typed.parquet --schema @columns.txt alone/cut.parquet
run 0 cat typed.parquet
holds out <wanted
run 2 repair --force --output columns.txt --schema @columns.txt alone/cut.parquet
is columns.txt "$columns"
run 3 repair --output a.parquet --schema @absent.txt alone/cut.parquet
has err 'Cannot read the schema'
run 2 repair --output a.parquet --schema @sound/trips.parquet alone/cut.parquet
has err 'a Parquet file is named with --schema-from'
run 2 repair --output a.parquet --schema "$columns" --infer-schema alone/cut.parquet
has err 'Give only one of'
run 2 cat --infer-schema alone/cut.parquet
has err 'needs --salvage'

run 2 repair --output a.parquet --schema 'id BIGINT,, x' alone/cut.parquet
has err "after the name 'id': expected a column's name, but found ', x'"
provoked schema-syntax
run 5 repair --output a.parquet --schema "$(echo "$columns" | sed 's/category STRING/category INT/')" alone/cut.parquet
has err "do not have the type of column 'category'; STRING would fit there, with values such as 'bus', 'ferry', 'taxi'"
[ ! -e a.parquet ] || fail 'there is an output'

# What inspect proposes is a schema as it stands.
run 5 inspect alone/cut.parquet
has out "column_1 STRING          -- 'bus', 'ferry', 'taxi'"
tail -n +2 out >proposal.txt
run 5 cat --salvage --schema @proposal.txt alone/cut.parquet
mv out proposed
run 5 cat --salvage --infer-schema alone/cut.parquet
holds out <proposed
has out '{"column_0":1,"column_1":"bus","column_2":38.25,"column_3":2023,"column_4":1672604820000,"column_5":'
has err 'the schema came from the pages alone (schema-inferred)'
provoked schema-inferred
run 5 inspect --json alone/cut.parquet
has out '"proposed_schema": "column_0 BIGINT, column_1 STRING, column_2 DOUBLE, column_3 INT, column_4 BIGINT, column_5 ARRAY<STRING>", "proposed_columns": ["column_0 BIGINT '
has out '"proposed_row_group_rows": 20'

head -c 400 recovery/alike.parquet >alone/alike.parquet
run 5 repair --output a.parquet --infer-schema alone/alike.parquet
has err 'their values do not settle which; --schema takes the columns with their types'
provoked schema-not-inferred
