# Completion of creak's commands, flags and files, for bash. Flags and their choices come from the tool's own help.

# One line for each flag: its name, and what it takes.
_creak_flags() {
    "${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z0-9-]*\( [^ ][^ ]*\)\{0,1\}\).*/\1/p'
}

# Where COMPREPLY stays empty, bash completes a file name.
_creak() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices= flag value takes=
    # Bash splits --flag=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        choices='cat count verify inspect repair --help --version'
    else
        while read -r flag value; do
            [[ $word == -* ]] && choices+=" $flag"
            [[ $flag == "$previous" ]] && takes=$value
        done < <(_creak_flags)
        case $takes in
        '') ;;
        *PATH* | *FILE* | GLOB) choices= ;;
        *[a-z]\|*) choices=${takes//|/ } ;;
        *) choices= && compopt +o default 2>/dev/null ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _creak creak
