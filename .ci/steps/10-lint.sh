# clang-format and clang-tidy on all C, tests too; the order of includes; and what is generated from tables.
set -euo pipefail
mapfile -t files < <(find include src test examples bench python api -name '*.[ch]' | sort)
clang-format --dry-run --Werror "${files[@]}"
scripts/check-layers
scripts/generate-reasons header | diff -u include/creak/reasons.h -
scripts/generate-reasons docs | diff -u docs/errors.md -
scripts/generate-writers | diff -u docs/writers.md -
for page in docs/tool.md docs/creak.1; do scripts/generate-flags $page | diff -u $page -; done
printf '%s\n' "${files[@]}" | grep '\.c$' | xargs scripts/tidy
echo "${#files[@]} files are formatted and tidy."
