# Completion of creak's commands, flags and files, for bash.

_creak_flags() {
    echo --help --max-footer-bytes --max-depth --max-findings --max-retries --retry-delay --connect-timeout \
        --max-requests --max-spool-bytes --stall-timeout --read-ahead \
        --region --endpoint --profile --anonymous --path-style --ca-file --key-file --aad-prefix \
        --include --exclude --files-from
    local decoding='--checksums --threads --batch-rows --max-page-bytes --max-memory-bytes'
    local filtering='--row-groups --split --where --no-pruning --hive --union --file-column --row-column
        --strings-as-binary --binary-as-strings --int96-nanos'
    case $1 in
    cat)
        echo "$decoding" "$filtering" --format --fit --vertical --delimiter --null --no-header --fixed-times \
            --escape-formulas --report --columns --exclude-columns --skip --limit --tail --salvage \
            --schema-from --row-group-rows --baseline
        ;;
    count) echo "$filtering" --checksums --threads --max-page-bytes --max-memory-bytes ;;
    verify) echo "$decoding" --json --quiet --report --fail-on --strict --same-schema --baseline --save-baseline --forget ;;
    inspect) echo --json --pages --summary --columns --row-groups --schema-from --row-group-rows ;;
    repair)
        echo --output --force --trust-values --report --columns --threads --max-page-bytes --max-memory-bytes \
            --schema-from --row-group-rows --baseline
        ;;
    esac
}

# Where COMPREPLY stays empty, bash completes a file name.
_creak() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    # Bash splits --flag=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        choices='cat count verify inspect repair --help --version'
    else
        case $previous in
        --format) choices='table jsonl csv avro none' ;;
        --fail-on) choices='damaged suspect misleading warning' ;;
        --checksums) choices='verify require off' ;;
        --columns | --row-groups | --split | --where | --skip | --limit | --threads | --batch-rows | --max-* | \
            --exclude-columns | --tail | --file-column | --row-column | \
            --delimiter | --null | --retry-delay | --*-timeout | --read-ahead | --region | --endpoint | --profile)
            compopt +o default 2>/dev/null
            ;;
        *) [[ $word == -* ]] && choices=$(_creak_flags "${COMP_WORDS[1]}") ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _creak creak
