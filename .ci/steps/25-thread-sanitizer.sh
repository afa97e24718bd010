# The tests that start threads, under ThreadSanitizer.
set -euo pipefail
# The test server's bytes are freed after the client has received them, an order that only the socket shows.
echo race:send_all >"$TMPDIR/suppressions"
export TSAN_OPTIONS=suppressions=$TMPDIR/suppressions
threaded=(dataset/test_union arrow/test_stream audit/test_audit file/test_open_files file/test_cached_footers harness/test_manifest
    reader/test_large reader/test_scan remote/test_ahead remote/test_same_as_local source/test_many_files)
make -s WERROR= BUILD=build/tsan SANITIZE=thread CFLAGS='-O1 -g1' "${threaded[@]/#/test-}"
