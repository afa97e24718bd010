# Help, and every way to get the command line wrong.
. test/cli/common.sh
trips=sound/trips.parquet

run 0 --version
is out "creak $(sed -n 's/^#define CREAK_VERSION "\(.*\)"/\1/p' "$root/include/creak/base.h")"
run 2
is out
mv err overview
has overview 'Usage: creak COMMAND [FLAGS] SOURCE...'
for way in --help -h help; do
    run 0 $way
    holds out <overview
done
for name in cat verify inspect; do
    run 0 help $name
    mv out $name.help
    run 0 $name -h
    holds out <$name.help
    has out "  creak $name "
    awk 'length > 80' out >wide
    is wide
done

# refused MESSAGE ARGUMENT...
refused() {
    message=$1
    shift
    run 2 "$@"
    is out
    is err "error: $message (caller-misuse, bad-argument)" 'note: See creak --help.'
}
refused "The first argument must be cat, count, verify, inspect or repair, not 'show'" show $trips
meant() { echo "A command comes first: 'creak cat $1' prints its rows, 'creak verify $1' checks it, and 'creak inspect $1' shows its layout"; }
refused "$(meant $trips)" $trips
refused "$(meant URL)" 's3://?secret'
refused 'Flag --limit needs a value' cat $trips -n
run 0 cat -n 1 --columns id $trips
is out '{"id":1}'
refused 'Give verify at least one file, folder or URL' verify --json
refused 'There is no flag --password' cat --password=secret $trips
refused 'There is no flag -x' cat -x $trips
refused 'There is no flag --\x1b' cat "$(printf -- '--\033')" $trips
refused 'Flag --limit needs a value' cat $trips --limit
refused 'Flag --salvage takes no value' cat --salvage=1 $trips
refused 'Flag --limit does not apply to verify' verify --limit 1 $trips
refused "Flag --format needs one of table|jsonl|csv|avro|none, not 'json'" cat --format json $trips
for number in -1 '' 1.5 1K ' 1'; do
    refused "Flag --limit needs a whole number from 0 up, not '$number'" cat --limit "$number" $trips
done
refused "Flag --skip needs a number under 2^63, not '9223372036854775808'" cat --skip 9223372036854775808 $trips
refused "Flag --max-page-bytes needs a number under 2^63, not '8388608T'" cat --max-page-bytes 8388608T $trips
refused "Flag --max-page-bytes needs a size such as 4096 or 64M, not '1Mx'" cat --max-page-bytes 1Mx $trips
for seconds in soon nan -1 1e9; do
    refused "Flag --stall-timeout needs seconds from 0 to 1000000, not '$seconds'" cat --stall-timeout $seconds $trips
done
refused "Flag --row-groups needs a whole number from 0 up, not ''" inspect --row-groups 0, $trips
refused "Flag --split needs OFFSET:LENGTH, such as 128M:64M, not '5'" cat --split 5 $trips
refused "Flag --split needs a size such as 4096 or 64M, not 'x'" cat --split 5:x $trips
refused 'Flag --max-depth: CREAK_MAX_DEPTH is 256, and must be from 1 to 255' verify --max-depth 256 $trips
refused 'Flag --threads: The number of threads is 5000, and must be from 0 to 1024' cat --threads 5000 $trips

run 2 cat --where 'id > 1' --where "category = '木' AND" --report report $trips
sed 1d err >pointer
is pointer "  category = '木' AND" '                     ^'
has report '"reason": "filter-syntax"'

for size in 1K 1kb 1KiB 1024; do
    run 7 inspect --max-footer-bytes $size $trips
    has err 'over the limit of 1024; --max-footer-bytes raises it'
done
run 0 inspect --max-footer-bytes 1G $trips

# A URL without a host is refused before any connection is made.
if [ -e "$(dirname "$tool")/libcreak-remote.so" ]; then
    run 2 cat --format none --salvage --anonymous --region eu-west-1 --retry-delay 0.5 'HTTP://?secret' $trips
    has err '(caller-misuse, bad-url)'
    ! grep -q secret err || fail 'the query was shown'
    run 2 inspect --max-retries 101 http://
    has err '(caller-misuse, bad-argument)'
fi
if ! PATH=$PATH:/sbin ldconfig -p | grep -q libcreak-remote; then
    mkdir -p alone/bin
    cp "$tool" alone/bin
    tool=$work/alone/bin/creak
    run 7 cat http://
    has err 'error: [URL] URLs need libcreak-remote; install libcurl4-openssl-dev and build again (libcreak-remote.so.1: '
    has err '(unsupported, feature-not-built)'
fi
provoked feature-not-built
echo 'The command line is checked.'
