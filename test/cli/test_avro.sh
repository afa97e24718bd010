# The schemas that are refused, and the container's frame. test_values.py reads the values back.
. test/cli/common.sh

# refuses COLUMN STATUS CODE REASON TEXT
refuses() {
    run "$2" cat --format avro --columns "$1" avro/refused.parquet avro/refused.parquet
    is out
    is err "error: [avro/refused.parquet] Cannot write $5 ($3, $4)" "note: Leave out the column, or choose another format."
    provoked "$4"
}

refuses outer 6 schema-incompatible avro-list-without-element \
    "the LIST 'outer.bare_list' as Avro: it has no element, as it does not have exactly one repeated field"
refuses bare_map 6 schema-incompatible avro-map-without-key \
    "the MAP 'bare_map' as Avro: it has no key, as it does not have exactly one repeated group of key and value"
refuses by_number 7 unsupported avro-schema-unsupported \
    "the MAP 'by_number' as Avro: its keys are not strings, and those of an Avro map must be"
for name in 'first name' 2nd; do
    refuses "$name" 7 unsupported avro-schema-unsupported \
        "column '$name' as Avro: a name there has only ASCII letters, digits and _, and starts with no digit"
done
refuses twins 7 unsupported avro-schema-unsupported \
    "column 'twins.a' as Avro: another field of its record has the same name"

# The magic number, then one block of one row of one byte, between two copies of the marker.
run 0 cat --format avro --columns id avro/refused.parquet
has out '{"type":"record","name":"record_1","fields":[{"name":"id","type":"int"}]}'
hex=$(od -An -v -tx1 out | tr -d ' \n')
marker=$(printf %s "$hex" | tail -c 32)
case $hex in 4f626a01*"00${marker}020202$marker") ;; *) fail "the bytes are $hex" ;; esac

run 0 cat --format avro filters/pyarrow.parquet
has out '"name":"u64","type":["null",{"type":"bytes","logicalType":"decimal","precision":20,"scale":0}]'
has out '"name":"date","type":["null",{"type":"int","logicalType":"date"}]'
has out '"name":"local_us","type":["null",{"type":"long","logicalType":"local-timestamp-micros"}]'
has out abababab-abab-abab-abab-abababababab

run 0 cat --format avro avro/awkward.parquet
has out '"name":"counts","type":["null",{"type":"map","values":["null","int"]}]'
has out '"size":12,"logicalType":"duration"'

command="creak cat --format avro >/dev/full"
status=0
creak cat --format avro avro/awkward.parquet >/dev/full 2>err || status=$?
[ $status = 1 ] || fail "exit status $status, not 1"
