#!/usr/bin/env bash
# The build against the pinned API; and then against pins that it does not meet, to show that each check can fail.
set -euo pipefail
check() { PYTHONPATH=python scripts/python-env python api check "$@"; }
check

other=$(mktemp -d)
cp -r --parents api src/*.map "$other"
sed -i 's/creak_version;/creak_gone;/' "$other/src/libcreak.map"
sed -i "s/layout-offset-in-bits='64'/layout-offset-in-bits='96'/" "$other/api/libcreak.abi"
sed -i 's/creak_remote_free/creak_remote_gone/g' "$other/api/libcreak-remote.abi"
sed -i 's/^int main(void) {/&\n    return 1;/' "$other/api/client.c"
wanted=("creak_gone is not in the headers" "creak_version is not in src/libcreak.map" "not that of libcreak.abi"
    "not that of libcreak-remote.abi" "client.c no longer works")
for list in "$other"/api/*.txt; do
    sed -i '1s/.*/gone/' "$list"
    wanted+=("Broken, in $(basename "$list" .txt): gone" "Not pinned yet, in $(basename "$list" .txt): ")
done

if said=$(check "$other" 2>&1); then
    echo "Pins that the build does not meet were passed"
    exit 1
fi
for complaint in "${wanted[@]}"; do
    [[ $said == *"$complaint"* ]] || { echo "Missing the complaint '$complaint' in: $said" && exit 1; }
done
echo "All ${#wanted[@]} deliberate differences were caught."
