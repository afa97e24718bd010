# The systems that creak is compiled for, and not run on.
set -euo pipefail
scripts/compile-elsewhere
