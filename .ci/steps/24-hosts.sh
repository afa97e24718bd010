# The habits of real hosts, played by servers on loopback: with the system's libcurl, and with a release whose own
# signer is wrong, as conda's Python may load.
set -euo pipefail
source .ci/need-checks.sh
$check check_hosts.py
$check check_hosts.py "$(scripts/conda-env libcurl libcurl=8.16)/lib/libcurl.so.4"
