# The tests on aarch64, which has the portable kernels alone and an unsigned char.
set -euo pipefail
# These spend minutes under the emulator, on code that is the same on every processor.
export SKIPPED_TESTS='fuzz/test_replay harness/test_sweeps harness/test_whole_rows recover/test_layout source/test_many_files'
export UNPROVOKABLE_REASONS='layout-ambiguous pages-unplaced schema-from-file' # without test_layout
scripts/test-aarch64 -s WERROR= CFLAGS=-O1
