# shellcheck shell=bash
_pgen() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' options=''
    [[ ${COMP_WORDS[1]} != report && ${COMP_WORDS[1]} != show ]] || command=${COMP_WORDS[1]}
    # Start of what ./dev format writes
    local formats='extbinary text binary gcc bolt bolt-preagg order memprof memprof-yaml fleet counts'
    [ "$command" != '' ] || options='
        --output=
        --format=
        --event=
        --pid=
        --debug-binary=
        --debug-dir=
        --gcov-version=
        --show-density
        --profile-density-cutoff-hot=
        --profile-density-threshold=
        --jobs=
        --quiet
        --help
        --version
        --help-hidden
        --binary=
        --perfdata=
        --perfscript=
        --unsymbolized-profile=
        --data-access-perftrace=
        --dwp=
        --kernel
        --skip-symbolization
        --use-offset
        --use-first-loadable-segment-as-base
        --ignore-stack-samples
        --use-dwarf-correlation
        --load-function-from-symbol
        --fill-zero-for-all-funcs
        --update-total-samples
        --mark-all-context-preinlined
        --trim-cold-profile
        --profile-summary-hot-count=
        --profile-summary-cold-count=
        --profile-summary-cutoff-hot=
        --profile-summary-cutoff-cold=
        --compress-recursion=
        --csprof-max-context-depth=
        --csprof-max-unsymbolized-context-depth=
        --infer-missing-frames
        --max-search-depth=
        --csprof-merge-cold-context
        --csprof-max-cold-context-depth=
        --gen-cs-nested-profile
        --generate-merged-base-profiles
        --csspgo-preinliner
        --csspgo-replay-preinline
        --use-context-cost-for-preinliner
        --csspgo-preinliner-multiplier-for-previous-inlining=
        --sample-profile-hot-inline-threshold=
        --sample-profile-cold-inline-threshold=
        --sample-profile-inline-growth-limit=
        --sample-profile-inline-limit-min=
        --sample-profile-inline-limit-max=
        --use-md5
        --populate-profile-symbol-list
        --compress-all-sections
        --extbinary-write-vtable-type-prof
        --memprof-full-schema
    '
    [ "$command" != 'show' ] || options='
        --pid=
        --debug-binary=
        --debug-dir=
        --profile-density-cutoff-hot=
        --profile-density-threshold=
        --json
        --jobs=
        --quiet
        --help
        --version
        --help-hidden
    '
    [ "$command" != 'report' ] || options='
        --output=
        --event=
        --pid=
        --debug-binary=
        --debug-dir=
        --profile-density-cutoff-hot=
        --profile-density-threshold=
        --function=
        --html=
        --against=
        --min-density=
        --json
        --jobs=
        --quiet
        --help
        --version
        --help-hidden
    '
    # End of what ./dev format writes

    # bash makes a word of each "=".
    [ "$before" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}
    [ "$word" != = ] || word=''
    COMPREPLY=()
    if [ "$before" = --format ]; then
        mapfile -t COMPREPLY < <(compgen -W "$formats" -- "$word")
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
        [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
    elif [ "$COMP_CWORD" = 1 ]; then
        mapfile -t COMPREPLY < <(compgen -W 'report show' -- "$word" && compgen -f -- "$word")
        compopt -o filenames 2>/dev/null
    fi
}
complete -o default -F _pgen pgen
