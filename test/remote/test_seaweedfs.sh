#!/bin/sh
# The tool against a real store: SeaweedFS on loopback, with credentials required. Needs weed, curl and openssl.
set -eu
creak=$(realpath "$BUILD/creak")
testdata=$PWD/testdata
work=$(mktemp -d)
store=
trap '[ -z "$store" ] || { kill -KILL "$store"; wait "$store" 2>/dev/null || true; }; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
cd "$work"

for name in $(env | grep -ioE '^(aws_[a-z0-9_]*|[a-z]*_proxy)=' | tr -d =); do unset "$name"; done
export HOME="$work"
key=CREAKTESTKEY secret=creak/test+secret

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Four ports from $1 on, and those 10000 above them for gRPC, are not in use.
ports_are_free() {
    for offset in 0 1 2 3 10000 10001 10002 10003; do
        ! grep -qs "$(printf ':%04X ' $(($1 + offset)))" /proc/net/tcp /proc/net/tcp6 || return 1
    done
}
port=$((20000 + $$ % 500 * 4))
until ports_are_free $port; do port=$((port + 4)); done
host=127.0.0.1:$((port + 3))

cat >identities.json <<EOF
{"identities": [
    {"name": "test", "credentials": [{"accessKey": "$key", "secretKey": "$secret"}], "actions": ["Admin"]},
    {"name": "anonymous", "actions": ["Read:open"]}]}
EOF
weed server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
    -master.volumeSizeLimitMB=16 -volume.max=32 -master.port=$port -volume.port=$((port + 1)) \
    -filer.port=$((port + 2)) -filer.localSocket=filer.sock -s3 -s3.port=$((port + 3)) -s3.localSocket=s3.sock \
    -s3.port.iceberg=0 -s3.config=identities.json -s3.domainName=localhost >weed.log 2>&1 &
store=$!

# put PATH [OPTION]...; the path is escaped already
put() {
    path=$1
    shift
    curl -q -fsS --max-time 60 --aws-sigv4 aws:amz:us-east-1:s3 --user "$key:$secret" \
        -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -X PUT "$@" "http://$host/$path" >/dev/null
}

# A copy with a gap before its footer, which puts the pages out of reach of the request that opens the object.
padded() {
    trailer=$(($(tail -c 8 "$1" | od -An -tu4 -N4) + 8))
    head -c -$trailer "$1"
    head -c 200000 /dev/zero
    tail -c $trailer "$1"
}
padded "$testdata/sound/trips.parquet" >trips.parquet
padded "$testdata/corrupt/flipped-bit.parquet" >flipped.parquet
: >empty
"$creak" cat --format jsonl trips.parquet >trips.jsonl

tries=0
until put lake 2>/dev/null; do
    tries=$((tries + 1))
    [ $tries -lt 300 ] && kill -0 $store || fail "SeaweedFS did not start: $(tail weed.log)"
    sleep 0.2
done
put open
for path in lake/trips.parquet open/trips.parquet 'lake/odd/a%20b%2Bc%26%3D%25%C3%A9%E6%97%A5.parquet'; do
    put "$path" -T trips.parquet
done
put lake/flipped.parquet -T flipped.parquet
put lake/empty -T empty
# A page of a listing has 1000 keys, and these sort between the two that are read.
put 'lake/many.parquet/_hidden-[0001-1000]' -T empty
put lake/tree/year%3D1/a.parquet -T "$testdata/sources/first.parquet"
put lake/tree/year%3D2/b.parquet -T "$testdata/sources/same-size.parquet"
put lake/tree/year%3D3/torn.parquet -T empty
put lake/many.parquet/0 -T "$testdata/sources/first.parquet"
put lake/many.parquet/z/last -T "$testdata/sources/same-size.parquet"

reads_trips() {
    "$creak" cat --format jsonl --report report.json "$@" >rows.jsonl && cmp -s rows.jsonl trips.jsonl || fail "cat $*"
}

# fails STATUS MESSAGE ARGUMENT...
fails() {
    expected=$1 message=$2 status=0
    shift 2
    "$creak" cat --format none --report report.json "$@" 2>errors.txt || status=$?
    [ $status = "$expected" ] && grep -qF "$message" errors.txt || fail "cat $* gave $status: $(cat errors.txt)"
    ! grep -qF -e "$secret" -e Signature= errors.txt report.json || fail "cat $* shows a secret"
}

hmac() {
    printf %s "$2" | openssl dgst -sha256 -mac HMAC -macopt "$1" -r | cut -d ' ' -f 1
}

presigned() {
    time=$(date -u +%Y%m%dT%H%M%SZ)
    scope=${time%T*}/us-east-1/s3/aws4_request
    query="X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=$(echo "$key/$scope" | sed 's|/|%2F|g')"
    query="$query&X-Amz-Date=$time&X-Amz-Expires=600&X-Amz-SignedHeaders=host"
    digest=$(printf 'GET\n%s\n%s\nhost:%s\n\nhost\nUNSIGNED-PAYLOAD' "$1" "$query" "$host" | sha256sum | cut -d ' ' -f 1)
    signer=key:AWS4$secret
    for part in $(echo "$scope" | tr / ' '); do signer=hexkey:$(hmac "$signer" "$part"); done
    signature=$(hmac "$signer" "$(printf 'AWS4-HMAC-SHA256\n%s\n%s\n%s' "$time" "$scope" "$digest")")
    echo "http://$host$1?$query&X-Amz-Signature=$signature"
}

refused='GET of the last 131072 bytes failed after 1 attempt: HTTP'
export AWS_ENDPOINT_URL="http://$host"

echo "Without credentials"
fails 3 "[s3://lake/trips.parquet] $refused 403 (AccessDenied); no credentials were found" s3://lake/trips.parquet
reads_trips s3://open/trips.parquet
reads_trips "http://$host/open/trips.parquet"

echo "Presigned URLs"
reads_trips "$(presigned /lake/trips.parquet)"
fails 3 "[http://$host/lake/absent] $refused 404 (NoSuchKey)" "$(presigned /lake/absent)"

echo "Credentials from a file, from a process, and from variables"
mkdir .aws
printf '[work]\naws_access_key_id = %s\naws_secret_access_key = %s\n' "$key" "$secret" >.aws/credentials
reads_trips --profile work s3://lake/trips.parquet
printf '{"Version": 1, "AccessKeyId": "%s", "SecretAccessKey": "%s"}' "$key" "$secret" >keys.json
cat >.aws/config <<EOF
[profile process]
credential_process = cat "$work/keys.json"
services = store
s3 =
  addressing_style = virtual
[services store]
s3 =
  endpoint_url = http://localhost:$((port + 3))
EOF
(unset AWS_ENDPOINT_URL && reads_trips --profile process s3://lake/trips.parquet)
export AWS_ACCESS_KEY_ID="$key" AWS_SECRET_ACCESS_KEY=wrong
fails 3 "$refused 403 (SignatureDoesNotMatch)" s3://lake/trips.parquet
export AWS_SECRET_ACCESS_KEY="$secret"
fails 3 "$refused 403 (AccessDenied)" --anonymous s3://lake/trips.parquet
reads_trips --threads 1 s3://lake/trips.parquet
grep -qE '"requests": ?[2-9],' report.json || fail "the report's count of requests: $(cat report.json)"

echo "Keys and prefixes"
reads_trips 's3://lake/odd/a b+c&=%é日.parquet'
reads_trips s3://lake/odd/
fails 3 "[s3://lake/absent] $refused 404 (NoSuchKey)" s3://lake/absent
fails 3 "$refused 404 (NoSuchBucket)" s3://absent/trips.parquet
# has_ids IDS ARGUMENT...
has_ids() {
    expected=$1
    shift
    ids=$("$creak" cat --format csv --columns id "$@" | tr -d '\r' | xargs)
    [ "$ids" = "id $expected" ] || fail "cat $* gave $ids"
}
has_ids '1 2 3 4' s3://lake/many.parquet
has_ids '1 2 3 4' 's3://lake/tree/**/?.parquet'
has_ids '3 4' --exclude 'torn.*' --exclude 'year=1' s3://lake/tree
has_ids '3 4' --hive --where 'year = 2' s3://lake/tree/

echo "Damage, as on disk"
for pair in flipped.parquet:crc-mismatch empty:file-empty; do
    name=${pair%:*}
    on_disk=$("$creak" cat --format none "$name" 2>&1 | head -n 1 | sed 's/^[^[]*\[//')
    fails 5 "[s3://lake/$on_disk" "s3://lake/$name"
    grep -qF "\"${pair#*:}\"" report.json || fail "the reason for $name: $(cat report.json)"
done
"$creak" verify s3://lake/trips.parquet >/dev/null || fail verify
"$creak" inspect s3://lake/trips.parquet | grep -q category || fail inspect
echo "SeaweedFS: all passed."
