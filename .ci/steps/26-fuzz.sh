# The fuzz targets for whole files, briefly. The sanitizers' step has run every target on its seeds.
set -euo pipefail
scripts/install-packages clang "libclang-rt-$(clang-tidy --version | sed -n 's/.*version \([0-9]*\).*/\1/p')-dev"
make -s WERROR= fuzz FUZZ_SECONDS=1 FUZZ_CFLAGS=-O0 FUZZ_TARGETS='read verify repair encrypted'
