# The habits of real hosts, played by servers on loopback: with the system's libcurl, and with a release whose own
# signer is wrong, as conda's Python may load.
set -euo pipefail
checks=../shared/checks
if [[ ! -d $checks ]]; then
    echo "Skipped: there is no $checks."
    exit
fi
"$checks/python" check_hosts.py
"$checks/python" check_hosts.py "$(scripts/conda-env libcurl libcurl=8.16)/lib/libcurl.so.4"
