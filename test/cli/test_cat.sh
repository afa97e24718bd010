# What `cat` prints, and how it ends.
. test/cli/common.sh
trips=sound/trips.parquet
flipped=corrupt/flipped-bit.parquet
nanos=tool/nanoseconds.parquet

# ids LIST ARGUMENT...: the ids of the trips that these flags select.
ids() {
    list=$1
    shift
    run 0 cat --columns id "$@"
    tr -dc '0-9\n' <out | paste -sd ' ' >ids
    is ids "$list"
    is err
}
ids '1 2' --limit 2 $trips
ids '60 1' --skip 59 --limit 2 --threads 3 --batch-rows 7 $trips $trips
ids '20 41' --row-groups 2,0 --skip 19 --limit 2 $trips
ids '21' --split 1K:1K --limit 1 $trips
ids '22 23' --where 'year = 2024' --where 'id > 21 AND id < 24' --no-pruning $trips
ids '1' --limit 1 - <$trips
head -c 9999 $trips | ids '60' --skip 59 -
echo 'Not Parquet' | TMPDIR=missing run 3 cat -
has err 'error: [/dev/stdin] Cannot copy the pipe to a file in missing: No such file or directory (io, read-failed)'

run 0 cat --limit 1 $trips
is out '{"id":1,"category":"bus","fare":38.25,"year":2023,"started":"2023-01-01T20:27:00Z","stops":[]}'
run 0 cat --limit 1 --columns category --strings-as-binary --columns id $trips
is out '{"category":"0x627573","id":1}'
run 0 cat --limit 1 --columns "$(printf '"=n,\033[1m",text')" tool/awkward.parquet
is out '{"=n,\u001b[1m":-5,"text":"plain"}'

run 0 cat --format table tool/awkward.parquet
holds out <<END
text             =n,\\x1b[1m
---------------  ----------
plain                    -5
                         -4
null                     -3
say "hi", twice          -2
two\\r\\nlines             -1
\\x1b[2J\\u009b             0
=1+1                      1
 @home                    2
a;=b                      3
木材                      4
$(printf 'e\314\201')                         5
END
run 0 cat --format table --limit 0 --columns id,fare $trips
is out 'id  fare' '--  ----'
run 0 cat --format table tool/growing.parquet
grep -v '[0-9]' out >titles
is titles '   n' '----' '    n' '-----'
grep '[0-9]' out | tr -d ' ' >numbers
seq 0 11999 | holds numbers

# csv MARK: the awkward file, with that mark before each formula.
csv() {
    printf 'text,"%s=n,\033[1m"\r\nplain,-5\r\n"",-4\r\n,-3\r\n"say ""hi"", twice",-2\r\n"two\r\nlines",-1\r\n' "$1"
    printf '\033[2J\302\233,0\r\n%s=1+1,1\r\n%s @home,2\r\na;=b,3\r\n木材,4\r\ne\314\201,5\r\n' "$1" "$1"
}
run 0 cat --format csv tool/awkward.parquet
csv "'" | holds out
is err "note: Put ' before 3 fields that a spreadsheet would run as a formula; --no-escape-formulas gives exact text."
run 0 cat --format csv --no-escape-formulas tool/awkward.parquet
csv '' | holds out
is err
run 2 cat --format csv --no-escape-formulas --escape-formulas tool/awkward.parquet
for name in -5 +0.5 -.5 ' -1.E-3' -2e7 "'-" "'-." "'-1e" "'-1+1" "'+1e2x" "'=1" "'--1"; do
    run 0 cat --format csv --limit 0 --columns id --row-column "${name#\'}" sound/trips.parquet
    printf 'id,%s\r\n' "$name" | holds out
done
run 0 cat --format csv --escape-formulas tool/awkward.parquet
csv "'" | holds out
is err

run 0 cat --format none --checksums off --report report $flipped
is out
has report '"rows": 60, "errors": []'
has report '"pages_verified": 0'

run 5 cat --report report $flipped
mismatch="error: [$flipped: row group 1, column 'fare', page 1] CRC mismatch: expected e284a854 but computed 77008cf6;"
mismatch="$mismatch consistent with one flipped bit: bit 5 of the byte at offset 1666 (read-invalid, crc-mismatch)"
is err "$mismatch" 'note: Restore the file, or salvage the other pages. See creak cat --salvage.' \
    'note: To mend the bit, run: creak repair --output repaired.parquet corrupt/flipped-bit.parquet'
has report '"flipped": {"offset": 1666, "bit": 5}'
creak cat $trips >all
head -n "$(wc -l <out)" all | holds out

run 5 cat --salvage $flipped missing
sed 31,40d all | holds out
is err "$mismatch" '  lost 10 rows: 30 to 39 of the file' \
    'error: [missing] Cannot open the file: No such file or directory (io, open-failed)' \
    'note: Salvaged 50 rows, and lost 10 rows, with 1 file not read.' \
    'note: To mend the bit, run: creak repair --output repaired.parquet corrupt/flipped-bit.parquet'
run 5 cat --salvage --max-findings 1 tool/many-row-groups.parquet
has err 'note: The list leaves out 1 more finding; raise the cap with --max-findings.'

run 3 cat --format csv --report report missing
is out
has report '"code": "io", "reason": "open-failed", "retryable": true'
run 5 cat variant/value-cut.parquet
mv err printing
run 5 cat --format none variant/value-cut.parquet
holds err <printing
run 6 cat --format none $trips tool/awkward.parquet
run 7 cat --checksums require tool/annotated.parquet
run 5 cat corrupt/string-not-utf8.parquet
has err 'See creak cat --strings-as-binary.'
run 0 cat --int96-micros $nanos
has err '(nanoseconds-dropped)'
run 7 cat instants/int96-both.parquet
has err '--int96-micros'
run 0 cat $nanos
has out 00.000000001
is err
mkdir empty
run 2 cat empty
has err '(caller-misuse, no-files)'

command='a full disk'
status=0
creak cat --salvage $flipped >/dev/full 2>err || status=$?
[ $status = 1 ] || fail "exit status $status"
has err 'error: Cannot write the output: No space left on device'

for format in jsonl csv table; do
    command="a closed pipe, in $format"
    many=$(for _ in $(seq 40); do echo tool/growing.parquet; done)
    # shellcheck disable=SC2086
    { creak cat --format $format --report report $many 2>err && echo 0 >status; } | head -n 1 >out
    is status 0
    is err
    ! grep -q '"rows": 480000' report || fail 'it read on'
    rm status
done
echo 'cat is checked.'
