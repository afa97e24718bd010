# Zeroed sectors, flipped bits and lost parts of uploads, in files without checksums: no wrong row, and one answer.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
printf '%s\n' 1 2 3 | xargs -P 2 -n 1 ../shared/checks/python check_damage.py
