# shellcheck shell=bash
_prof_convert() {
    local words
    case $3 in
@BASH_VALUES@
    *)
        [[ $2 == -* ]] || return 0
        words='@NAMES@'
        ;;
    esac
    compopt +o default
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}
complete -o default -F _prof_convert prof-convert
