# A program that takes creak in through CMake's FetchContent; and the tests of what other systems do in their own way.
set -euo pipefail
cat >"$TMPDIR/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.18)
project(example C)
include(FetchContent)
FetchContent_Declare(creak SOURCE_DIR "$PWD")
FetchContent_MakeAvailable(creak)
add_executable(retry "$PWD/examples/retry.c")
target_link_libraries(retry PRIVATE creak::creak)
END
cmake -S "$TMPDIR" -B "$TMPDIR/cmake" -DCMAKE_BUILD_TYPE=None >/dev/null
cmake --build "$TMPDIR/cmake" >/dev/null
[[ $("$TMPDIR/cmake/retry" testdata/sound/trips.parquet) == "60 rows" ]]
echo "An example builds and runs through FetchContent."

make -s BUILD=build/portable PORTABLE=1 WITH_PYTHON=0 CFLAGS=-O0 test-base test-io test-remote test-cli test-file/baseline \
    test-repair/test_repair
