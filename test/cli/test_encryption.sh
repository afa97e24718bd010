. test/cli/common.sh

keys='--key-file encrypted/keys'
run 0 cat sound/boards-v1.parquet
mv out plain

# shellcheck disable=SC2086
{
    run 0 cat $keys encrypted/columns.parquet
    holds out <plain
    run 0 cat $keys --aad-prefix lake/boards encrypted/prefix-withheld.parquet
    holds out <plain

    # A pipe can be read only once, though each source has a scan of its own.
    # shellcheck disable=SC2002
    cat encrypted/keys | run 0 verify --key-file /dev/stdin encrypted/uniform.parquet encrypted/signed.parquet
    has out '64 pages passed authentication'
    has out '2 footers passed authentication'

    run 0 inspect --json --pages $keys encrypted/columns.parquet
    has out '"column": "note", "codec": "ZSTD"'
    run 0 inspect encrypted/signed.parquet
    run 7 inspect $keys encrypted/column-key-wrong.parquet

    for file in uniform signed; do
        run 7 repair $keys --columns id --output repaired.parquet encrypted/$file.parquet
        has err 'a repair would write its values without encryption'
        [ ! -e repaired.parquet ] || fail 'there is an output'
    done
}

echo '000102030405060708090a0b0c0d0e0f = main' >swapped
run 2 cat --key-file swapped encrypted/uniform.parquet
is err "error: [swapped] Line 1 of the key file has characters other than hexadecimal digits after its '=' (caller-misuse, key-file-invalid)"

cp encrypted/keys mine
run 1 cat --key-file mine --report mine encrypted/uniform.parquet
holds mine <encrypted/keys
