# aarch64 has the portable kernels alone and an unsigned char: the tests of what decodes, compares or prints bytes.
set -euo pipefail
tests=(base format file/page reader/decode reader/variant reader/filter/test_property export repair/write
    harness/test_manifest)
scripts/test-aarch64 -s WERROR= CFLAGS=-O1 "${tests[@]/#/test-}"
