# The tests again, under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
make -s WERROR= BUILD=build/asan SANITIZE=address,undefined CFLAGS='-Og -g1' test
