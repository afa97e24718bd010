# Each fuzz target, briefly.
set -euo pipefail
scripts/install-packages clang "libclang-rt-$(clang-tidy --version | sed -n 's/.*version \([0-9]*\).*/\1/p')-dev"
make -s WERROR= fuzz FUZZ_SECONDS=1 FUZZ_CFLAGS=-O0
