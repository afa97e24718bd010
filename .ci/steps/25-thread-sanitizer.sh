# The tests that start threads, under ThreadSanitizer.
set -euo pipefail
# The test server's bytes are freed after the client has received them, an order that only the socket shows.
echo race:send_all >"$TMPDIR/suppressions"
export TSAN_OPTIONS=suppressions=$TMPDIR/suppressions
threaded=(export/arrow/test_stream verify/test_audit verify/test_side_by_side reader/dataset/test_union file/test_open_files
    reader/test_footer_cache harness/test_manifest reader/test_large reader/test_scan reader/test_selector remote/test_ahead
    remote/test_latency repair/test_repair export/rows/test_print reader/test_many_files)
make -s WERROR= BUILD=build/tsan SANITIZE=thread CFLAGS='-Og -g1' "${threaded[@]/#/test-}"
