# The tests on aarch64, which has the portable kernels alone and an unsigned char.
set -euo pipefail
# These spend minutes under the emulator, on code that is the same on every processor.
export SKIPPED_TESTS='harness/test_sweeps recover/test_layout source/test_many_files'
scripts/test-aarch64 -s WERROR= CFLAGS=-O1
