# What `verify` prints where there is no terminal, and how it ends.
. test/cli/common.sh
trips=sound/trips.parquet
gap=tolerated/gap-before-footer.parquet

run 0 verify $trips
holds out <<'END'
sound/trips.parquet: ok, 60 rows

Verdicts:
  1 file ok: every value decodes, and no error was found
Passed:
  39 pages matched a checksum
  18 chunks had statistics that agree with the values
  36 page indexes agreed with the pages
Could not be checked:
  1 footer agreed with the data, but footers have no checksum
END
is err

mkdir lake empty
cp corrupt/flipped-bit.parquet lake/a.parquet
cp tool/annotated.parquet "lake/$(printf 'b\033').parquet"
run 5 verify missing empty lake
cut -c 1-100 out >start
holds start <<'END'
error: [missing] Cannot open the file: No such file or directory (io, open-failed)
missing: not-verified, 1 error
error: [empty] The folder has no file, apart from any whose name starts with '_' or '.' (caller-misu
empty: not-verified, 1 error
error: [lake/a.parquet: row group 1, column 'fare', page 1] CRC mismatch: expected e284a854 but comp
lake/a.parquet: damaged, 1 error, 50 readable rows, 10 lost rows
note: To mend the bit, run: creak repair --output repaired.parquet lake/a.parquet
lake/b\x1b.parquet: ok, 2 rows

Verdicts:
  1 file damaged: rows are lost or changed
  2 files not-verified: could not be read in full, but no damage was found
  1 file ok: every value decodes, and no error was found
Errors: crc-mismatch in 1 file, no-files in 1 file, open-failed in 1 file
Passed:
  38 pages matched a checksum
  4 chunks had statistics that agree with the values
  1 row group followed the declared sort order
Could not be checked:
  8 of 46 pages had no checksum, so a changed value may go unseen
  1 chunk could not be read to the end
  1 footer agreed with the data, but footers have no checksum
note: Restore the file, or salvage the other pages. See creak cat --salvage.
END

run 0 verify --checksums off $trips
has out '39 of 39 pages had a checksum, and checksums are off'
run 7 verify --checksums require tool/annotated.parquet
run 5 verify --max-findings 2 tool/many-columns.parquet
has out 'note: The list leaves out 20 more findings; raise the cap with --max-findings.'

run 0 verify $gap
has out "$gap: ok, 1 warning, 36 rows"
run 5 verify --strict $gap
has out 'note: The warnings fail this run, as was asked for.'
run 0 verify --strict $trips
run 5 verify --strict --json missing $gap

run 5 verify --json lake empty $trips
cut -d , -f 1,2 out >start
is start '{"file": "lake/a.parquet", "rows": 50' '{"file": "lake/b\u001b.parquet", "rows": 2' \
    '{"file": "empty", "rows": 0' '{"file": "sound/trips.parquet", "rows": 60'
is err

# The reader of this pipe is gone before the tool starts.
mkfifo pipe
exec 3<>pipe 4>pipe 3<&-
closed() {
    command="a closed pipe, in verify $2"
    status=0
    # shellcheck disable=SC2086
    creak verify $2 >&4 2>err || status=$?
    [ $status = "$1" ] || fail "exit status $status"
    is err
}
mkdir pair
cp $trips pair/a
cp $trips pair/b
closed 0 $trips
closed 1 "$trips $trips"
closed 1 pair
closed 5 lake
echo 'verify is checked.'
