# --report costs no file, and its own file appears whole or not at all.
. test/cli/common.sh
trips=sound/trips.parquet

# kept FILE ARGUMENT...: cat refuses, and the file stays as it was.
kept() {
    file=$1
    shift
    cp "$file" before
    run 1 cat --format none "$@"
    has err '(caller-misuse, output-refused)'
    cmp before "$file" || fail "$file was changed"
}

{ printf '\0\0\0\0' && tail -c +5 $trips; } >x.parquet
kept x.parquet --salvage --report x.parquet x.parquet
kept x.parquet --report x.parquet $trips
head -c 900 x.parquet >part-0
kept part-0 --report part-0 $trips
is err "error: [part-0] Nothing was written: the file that is there may be a Parquet file (caller-misuse, output-refused)"

mkdir lake
echo 'a source that is text' >lake/notes
ln lake/notes hard
ln -s lake/notes soft
kept lake/notes --report lake/notes lake/./notes
has err 'it is the same file as lake/./notes'
kept lake/notes --report hard lake
kept lake/notes --report soft lake
kept lake/notes --report soft - <lake/notes

# No output is another flag's file, even where the run fails before it reads that.
echo 'footer = 000102030405060708090a0b0c0d0e0f' >keys
echo $trips >list
run 0 verify --save-baseline old $trips
cat keys list old >before
for victim in keys list; do
    run 1 verify --key-file keys --files-from list --baseline old --save-baseline ./$victim
    has err "[./$victim] Nothing was written: it is the same file as $victim"
    run 1 verify --threads 99999999 --key-file keys --files-from - --report $victim <list
done
run 1 verify --baseline old --report old $trips
cat keys list old | holds before
run 1 verify --save-baseline new --report ./new $trips
[ ! -e new ] || fail 'an output was written'
run 0 verify --baseline old --save-baseline ./old $trips

run 0 cat --limit 1 --report soft $trips
has lake/notes '"rows": 1,'
[ -L soft ] || fail 'the link was replaced'

command='a log that is appended to'
echo earlier >log
creak cat --limit 1 --columns id --report /dev/stdout $trips >>log
{ creak cat --limit 1 --columns id --report /dev/fd/3 $trips 3>&1 && echo later; } >plain
creak cat --limit 1 --columns id --report log $trips >>log
cut -c 1-8 log >starts
is starts earlier '{"id":1}' '{"file":' '{"id":1}' '{"file":'
cut -c 1-8 plain >starts
is starts '{"id":1}' '{"file":' later

command='a closed standard output'
status=0
creak cat --format jsonl --report report $trips >&- 2>err || status=$?
[ $status = 1 ] || fail "exit status $status"
has err 'Cannot write the output'
cut -c 1-8 report >starts
is starts '{"file":'

run 1 cat --report missing/report $trips
is err 'error: [missing/report] Cannot write the file: No such file or directory (io, write-failed)' \
    "note: Check the folder, its permissions and the free space."
run 1 cat --report /dev/full $trips
has err 'No space left on device'

command='a kill'
mkdir killed
echo old >killed/report
mkfifo pipe
${EMULATOR:-} "$tool" cat --report killed/report tool/growing.parquet tool/growing.parquet >pipe &
exec 3<pipe
head -n 1 <&3 >/dev/null
kill -9 $!
wait $! 2>/dev/null || true
is killed/report old
echo '--report is checked.'
