# Encrypted files by parquet-java and Arrow C++, with right, wrong and missing keys, and with flipped bits.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
../shared/checks/python check_encrypted.py 1
