# `verify` as a gate: verdicts, statuses, totals, the choice of files, and baselines.
. test/cli/common.sh
trips=sound/trips.parquet
plain=sound/by-duckdb.parquet
misleading=writers/polars-nulls.parquet
suspect=writers/polars-nulls-and-damage.parquet
damaged=corrupt/flipped-bit.parquet
unsupported=corrupt/codec-lzo.parquet

# gate STATUSES SOURCE...: at each level, from damaged to warning.
gate() {
    statuses=$1
    shift
    for level in damaged suspect misleading warning; do
        run "${statuses%"${statuses#?}"}" verify --fail-on $level "$@"
        statuses=${statuses#?}
    done
}
gate 0005 tolerated/gap-before-footer.parquet
has out 'note: The warnings fail this run, as was asked for.'
gate 0055 $misleading
has out 'note: The known bug polars-dictionary-nulls is in 1 file.'
gate 7555 $unsupported $suspect
has out 'note: The values may be damaged'
has out 'note: To save the rows that agree with the metadata'
! grep -q 'note:.*pruning' out || fail 'a suspect file is advised to turn pruning off'
run 3 verify --fail-on damaged $unsupported absent
run 5 verify --fail-on damaged $unsupported absent corrupt/row-group-lacks-a-chunk.parquet $damaged
run 6 verify --fail-on damaged --same-schema absent $trips tool/annotated.parquet
has out 'column-missing'
has out '1 file damaged: every row is intact, but the schema is not the expected one'
! grep -q 'rows are lost' out || fail 'a sound file is said to have lost rows'
run 0 verify --same-schema $trips $trips
run 7 verify $unsupported $trips
run 5 verify $unsupported $misleading
run 5 verify $unsupported $misleading $suspect $damaged
tail -n 1 out >last
is last 'note: Restore the file, or salvage the other pages. See creak cat --salvage.'

cp tool/annotated.parquet costly
printf XXXX | dd of=costly bs=1 seek=123 conv=notrunc 2>/dev/null
advice="note: The damage in column 'price' costs every row. Leaving that column out keeps 2 rows"
run 5 verify costly
has out "$advice"
run 5 cat --salvage costly
has err "$advice"
run 0 cat --salvage --exclude-columns price costly
printf XXXX | dd of=costly bs=1 seek=92 conv=notrunc 2>/dev/null # which puts the page before it in doubt
run 5 verify $damaged costly
! grep -q 'every row' out || fail 'a column is blamed for rows that it did not cost'

mkdir -p lake/_day=1 lake/day=2 lake/_temporary
cp $plain lake/_day=1/a.parquet
cp $trips lake/day=2/b.parquet
echo Trips >lake/README.md
run 5 verify --quiet --report totals lake
has out "give --include '*.parquet'"
has out 'Skipped files and folders: 1 named _* or .*'
! grep -q 'b.parquet' out || fail 'a file that is ok has a line'
has totals '{"status": 5, "files": 3, '
has totals '"verdicts": {"ok": 2, "misleading": 0, "not-verified": 0, "suspect": 0, "damaged": 1}, "reasons": {"not-parquet": 1}'
has totals '"skipped": {"hidden": 1, "by_pattern": 0, "table_metadata": 0, "too_new": 0}'
run 0 verify --include '*.parquet' lake
run 0 count --exclude '*.md' --exclude _day=1 lake
is out 60
run 0 inspect --exclude '*.md' lake/README.md $trips
run 2 verify --include '*.orc' lake
has err 'No file is left by --include and --exclude'
run 2 cat --exclude '' lake
run 2 verify gs://bucket/lake $trips
has out "$trips: ok"
rm lake/README.md

cp $trips 'a, "b".parquet'
cp $trips ' odd;'
printf '\357\273\277%s\r\n \t\r\n\r\na, "b".parquet\r%s\n odd;\0%s' $trips $trips $trips >list
run 0 count --files-from list $trips
is out 360
echo $trips | run 0 verify --files-from -
echo $trips,$trips | run 3 verify --files-from -
echo "$trips " | run 3 verify --files-from -
printf '\377\376a\0' >list
run 2 cat --files-from list
has err 'is in UTF-16'
run 2 cat --files-from /dev/null
run 3 cat --files-from absent

mkdir odd
cp $trips "odd/$(printf '\376')"
cp $trips "odd/$(printf '\377')"
run 0 verify --json odd
cut -d , -f 1,2 out >start
is start '{"file": "odd/\\xfe", "file_hex": "6f64642ffe"' '{"file": "odd/\\xff", "file_hex": "6f64642fff"'

# A subfolder that cannot be listed, even by root: its path is too long.
long=$(printf '%0250d' 0)
mkdir -p "deep/$long" && cp $trips deep/a.parquet
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16; do
    mkdir deep/new && mv "deep/$long" deep/new && mv deep/new "deep/$long"
done
run 3 verify deep
has out 'deep/a.parquet: ok'

run 0 verify --save-baseline lake/baseline lake
has out '2 of 2 files had no entry in the baseline yet'
mv lake moved
run 0 verify --baseline moved/baseline moved
has out '2 of 2 files matched the baseline, byte for byte'
mv moved/baseline hashes
printf X | dd of=moved/day=2/b.parquet bs=1 seek=1666 conv=notrunc 2>/dev/null
rm moved/_day=1/a.parquet
for _ in first second; do
    run 5 verify --save-baseline hashes moved
    has out "[moved/day=2/b.parquet: row group 1, column 'fare'] The chunk, of 199 bytes at offset 1469, has changed"
    has out 'moved/day=2/b.parquet: damaged, 1 error, 40 readable rows, 20 lost rows'
    has out '[moved/_day=1/a.parquet] The file is in the baseline, and is gone'
done
run 5 verify --baseline hashes --forget '*' moved
has out "give --forget the file's full name"
run 5 cat --salvage --checksums off --format none --baseline hashes moved/day=2/b.parquet
has err 'Salvaged 40 rows, and lost 20 rows'
run 5 repair --output repaired --baseline hashes moved/day=2/b.parquet
run 0 count repaired
is out 40
cp $trips moved/day=2/b.parquet
run 0 verify --save-baseline hashes --forget _day=1/ moved
run 0 verify --baseline hashes moved
run 1 verify --save-baseline absent/baseline moved
run 1 verify --baseline hashes --report hashes moved
run 1 verify --save-baseline new --report new moved
run 2 verify --forget '*' moved

run 3 verify --include '*.parquet' unmounted
run 2 verify --include '*.parquet' --exclude unmounted unmounted

# A file that is being written waits, and keeps its entry meanwhile. One from the future does not wait.
mkdir busy
cp $trips busy/old && cp $plain busy/rewritten && cp $trips busy/future
run 0 verify --min-age 600 --save-baseline busy.hashes busy
has out 'Skipped files and folders: 3 below the minimum age'
touch -t 200001010000 busy/old && touch -t 203701010000 busy/future
run 0 verify --save-baseline busy.hashes busy
printf PAR1 >busy/rewritten
run 0 verify --min-age 600 --forget '*' --save-baseline busy.hashes --report totals busy
has totals '"files": 2,'
has totals '"too_new": 1}'
run 0 verify --min-age 600 --baseline busy.hashes busy/rewritten
run 5 verify --min-age 0 --baseline busy.hashes busy
has out 'The file has 4 bytes, and had'

mkdir -p tables/a/_delta_log tables/b/_delta_log
touch tables/a/_delta_log/0.json tables/b/_delta_log/0.json
cp $trips tables/a/0.parquet && cp $plain tables/b/0.parquet && cp $trips tables/0.parquet
run 0 verify --save-baseline tables.hashes tables
mv tables/b/0.parquet vacuumed
run 5 verify --baseline tables.hashes tables
has out 'creak.verify_table'
mv vacuumed tables/b/0.parquet && rm tables/0.parquet
run 5 verify --baseline tables.hashes tables
has out 'See creak verify --forget.'

run 5 verify --max-findings 2 --report totals --junit cases --html page $misleading $unsupported $trips $damaged
has totals '"not_ok": [{"file": "corrupt/flipped-bit.parquet", "verdict": "damaged", "error": {"code": "read-invalid"'
! grep -q polars-nulls.parquet totals || fail 'more files are listed than --max-findings'
has cases 'tests="4" failures="2" errors="1"'
has page '<h1>1 of 4 files is damaged</h1>'
run 1 verify --junit absent/cases $trips
run 1 verify --html /dev/full --report totals $trips
has totals '{"status": 1,'
run 1 verify --html same --junit same $trips
run 3 verify --baseline absent --junit cases --html page $trips
has cases 'name="the audit itself"><error type="open-failed"'
has page '<h1>The audit failed</h1>'
echo 'The gate is checked.'
