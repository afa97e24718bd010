# The completion for bash offers commands, flags and their choices.
. test/cli/common.sh

# completed WORD...: what bash offers for the last word.
completed() {
    bash -c '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _creak; printf "%s\n" "${COMPREPLY[@]}"' \
        "$root/scripts/creak.bash" "$tool" "$@"
}

command='completion'
completed verify --fail >offered
is offered --fail-on
completed cat --fail >offered
is offered ''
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
echo "The completion is checked."
