# The help, the man page, docs/tool.md and the completion name every flag of the parser's table, and no other.
. test/cli/common.sh

rm repair # the link to that folder of testdata/, whose name is needed below

flags_in() {
    grep -o -- '--[a-z][a-z0-9-]*' | grep -vx -- --version | sort -u
}

# completed WORD...: what bash offers for the last word.
completed() {
    bash -c '. "$0"; COMP_WORDS=(creak "$@"); COMP_CWORD=$#; _creak; printf "%s\n" "${COMPREPLY[@]}"' \
        "$root/scripts/creak.bash" "$@"
}

sed -n 's/^ *\[FLAG_[A-Z0-9_]*\] = {"\([^"]*\)".*/--\1/p' "$root/src/cli/flags.c" | flags_in >table
for name in cat count verify inspect repair; do
    run 0 $name --help
    grep '^  --' out | cut -d ' ' -f 3 | flags_in >$name
    completed $name -- | flags_in | holds $name
done
command='the documents'
cat cat count verify inspect repair | flags_in | holds table
sed 's/\\-/-/g' "$root/docs/creak.1" | grep -- '^\.B[IR]* --' | flags_in | holds table
grep '^| `--' "$root/docs/tool.md" | cut -d '|' -f 2 | flags_in | holds table

command='completion'
completed ver >offered
is offered verify
completed cat --format j >offered
is offered jsonl
completed cat --checksums = >offered
is offered verify require off
completed cat --checksums = o >offered
is offered off
completed cat --limit '' >offered
is offered ''
echo "All $(wc -l <table) flags are documented."
