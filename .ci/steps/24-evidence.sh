# No row against the evidence, and files rescued with whatever their owner has.
set -euo pipefail
source .ci/need-checks.sh
$check check_evidence.py
$check check_rescue.py
