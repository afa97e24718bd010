# Zeroed sectors, flipped bits and lost parts of uploads, in files without checksums: no wrong row, and one answer.
set -euo pipefail
source .ci/need-checks.sh
printf '%s\n' 1 2 3 | xargs -P 2 -n 1 $check check_damage.py
