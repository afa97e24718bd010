# The acceptance checks, which try creak on other writers' files and compare it with other readers.
set -euo pipefail
source .ci/need-checks.sh
status=0
run() { $check "$@" || status=1; }

run check_files.py values "$shared/parquet-testing/data"
run check_files.py values "$shared/field-cases"
run check_files.py values "$shared/writer-cases"
run check_files.py refusals "$shared/parquet-testing/data"
run check_files.py refusals "$shared/field-cases"
run check_files.py refusals "$shared/writer-cases"
run check_files.py sound "$shared/parquet-testing/data"
run check_coverage.py checksums
run check_coverage.py statistics
run check_extremes.py
for seed in 1 2; do
    run check_files.py values $seed
    [[ $seed = 2 ]] || run check_files.py sound $seed
    for mode in read audit salvage; do
        run check_faults.py $mode $seed
    done
done
run check_sweep.py 1
build/creak cat --format none "$shared/parquet-testing/data/large_string_map.brotli.parquet"
echo "large_string_map.brotli.parquet reads with default options"
exit $status
