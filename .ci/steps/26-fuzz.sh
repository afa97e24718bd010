# The fuzz targets for whole files, briefly. The sanitizers' step has run every target on its seeds.
set -euo pipefail
make -s WERROR= fuzz FUZZ_SECONDS=1 FUZZ_CFLAGS=-O0 FUZZ_TARGETS='read many verify repair encrypted infer'
