# aarch64 has the portable kernels alone and an unsigned char: the tests of what decodes, compares or prints bytes.
set -euo pipefail
tests=(arrow base codec column encoding format harness/test_manifest page rows schema statistics text variant write
    filter/test_property)
scripts/test-aarch64 -s WERROR= CFLAGS=-O1 "${tests[@]/#/test-}"
