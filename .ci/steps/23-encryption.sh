# Encrypted files by parquet-java and Arrow C++, with right, wrong and missing keys, and with flipped bits.
set -euo pipefail
source .ci/need-checks.sh
$check check_encrypted.py 1
