# The tests once more, under gcov: 95% of the library's lines must run, and every line that builds an error.
set -euo pipefail
export SKIPPED_TESTS='harness/test_sound remote/test_same_as_local' # slow here, and they add few lines
make -s coverage WERROR= >"$TMPDIR/coverage.log" 2>&1 || { cat "$TMPDIR/coverage.log"; exit 1; }
grep ' lines ' "$TMPDIR/coverage.log"
