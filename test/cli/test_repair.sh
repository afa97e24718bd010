# The words and statuses of creak repair, and the notes that lead to it.
. test/cli/common.sh

run 0 repair --output a.parquet --report report.json corrupt/flipped-bit.parquet
is out
is err "mended: [corrupt/flipped-bit.parquet: row group 1, column 'fare', page 1] CRC mismatch: expected e284a854 but computed 77008cf6; consistent with one flipped bit: bit 5 of the byte at offset 1666 (crc-mismatch)" \
    'Saved 60 rows in a.parquet, with a checksum on every page.' 'Mended 1 flipped bit.' 'No row was lost.'
has report.json '"rows": 60, "output": "a.parquet", "mended": [{"code": "read-invalid", "reason": "crc-mismatch"'
has report.json '"lost": [], "errors": []'
run 0 verify --checksums require a.parquet

run 5 repair --output b.parquet --report report.json repair/page-lost.parquet
tail -n 2 err >words
is words 'Saved 7 rows in b.parquet, with a checksum on every page.' 'Lost 5 rows of the source: 5 to 9.'
has report.json '"lost": [{"first_row": 5, "rows": 5}], "errors": [{'

run 5 repair --output c.parquet repair/dictionary-changed.parquet
has err '--trust-values keeps the rows'
has err 'No row was saved, so nothing was written.'
[ ! -e c.parquet ] || fail 'there is an output'
run 0 repair --output c.parquet --trust-values repair/dictionary-changed.parquet
has err 'Mended 1 metadata error.'
has err 'The source had pages without a checksum'

head -c 2700 sound/trips.parquet >cut.parquet
run 5 repair --output d.parquet --schema-from sound/trips.parquet cut.parquet
has err 'Saved 40 rows in d.parquet'
has err 'The source may have had more rows'
run 2 repair --force --output d.parquet --schema-from d.parquet cut.parquet

run 2 repair cut.parquet
has err 'with --output'
mkdir -p lake/x
cp corrupt/flipped-bit.parquet repair/page-lost.parquet sound/trips.parquet lake/x
: >lake/empty.parquet
run 5 repair --output new --report new.json lake
has err 'Of 4 files, 1 needed no repair.'
has err 'Saved 67 rows under new, with a checksum on every page.'
has err '  lake/x/page-lost.parquet: 7 rows saved, 5 lost'
has err '  lake/empty.parquet: file-empty'
has new.json '"output": "new/x/flipped-bit.parquet"'
run 0 verify new
run 2 repair --output new/x lake/x
has err '--force replaces a file'
run 2 repair --output a.parquet sound/trips.parquet
has err '--force replaces a file, but never the source.'
run 2 repair --force --output ./a.parquet a.parquet
run 0 verify --save-baseline hashes a.parquet
run 2 repair --force --output hashes --baseline hashes a.parquet
has err 'it is the same file as hashes'
run 0 repair --force --output a.parquet --columns fare,id - <sound/trips.parquet
run 0 cat --limit 1 a.parquet
is out '{"id":1,"fare":38.25}'
run 1 repair --output missing/a.parquet sound/trips.parquet
run 3 repair --output e.parquet missing.parquet
run 7 repair --output e.parquet corrupt/footer-encrypted.parquet

# The note is safe to paste into a shell.
cp corrupt/flipped-bit.parquet "./-it's \$HOME"
for name in cat 'cat --salvage' verify; do
    run 5 $name -- "-it's \$HOME"
    cat out err >both
    has both "note: To mend the bit, run: creak repair --output repaired.parquet ./'-it'\\''s \$HOME'"
done
run 5 inspect --infer-schema cut.parquet
has err 'note: To save the intact rows, run: creak repair --output repaired.parquet --infer-schema cut.parquet'
# A command that is suggested can work, and a refusal names the next thing to try.
mkdir alone
head -c 500 sound/trips.parquet >alone/a.parquet
run 5 cat alone/a.parquet
has err 'add --schema, --schema-from or --infer-schema'
for name in 'repair --output never.parquet' 'cat --salvage'; do
    run 5 $name alone/a.parquet
    has err 'run: creak inspect alone/a.parquet'
    ! grep -q 'run: creak repair' err || fail 'it suggests a repair without a schema'
    run 5 $name --schema-from sound/trips.parquet alone/a.parquet
    ! grep -q 'repaired.parquet' err || fail 'it suggests a repair that saves no row'
    suggested=$(sed -n 's/^note: To save the columns that are complete, run: creak //p' err)
    eval "run 5 $suggested"
    has err 'Saved 20 rows in columns.parquet'
    rm columns.parquet
done
run 5 repair --output never.parquet --schema-from corrupt/is-delta-log.parquet alone/a.parquet
has err "it holds a commit from a Delta table's log"
run 7 cat --checksums require repair/dictionary-changed.parquet
has err 'note: To add checksums, run: creak repair'
run 5 cat corrupt/upload-framing-kept.parquet
has err 'note: To remove the frames, run: creak repair'
run 5 cat --salvage --schema-from sound/trips.parquet --row-group-rows 20 cut.parquet
has err 'repaired.parquet --schema-from sound/trips.parquet --row-group-rows 20 cut.parquet'

# The note keeps the baseline where another error comes first, or the changed value would get a checksum.
cp tool/annotated.parquet changed.parquet
run 0 verify --save-baseline 'old hashes' changed.parquet
printf X | dd of=changed.parquet bs=1 seek=120 conv=notrunc status=none
printf X >>changed.parquet
for flag in --baseline --save-baseline; do
    run 5 verify $flag 'old hashes' changed.parquet
    has out "run: creak repair --output repaired.parquet --baseline 'old hashes' changed.parquet"
done
run 5 repair --output repaired.parquet --baseline 'old hashes' changed.parquet
has err 'No row was saved'

run 5 cat corrupt/is-html-page.parquet
! grep -q 'creak repair' err || fail 'a web page gets the note'
echo "creak repair is checked."
