# shellcheck shell=bash
# Bash completion. Commands, options and their choices are read from --help, so that they cannot go stale.

_gauntlet() {
  local program=$1 word=$2 previous=$3 help offers
  program=${program/#\~/$HOME}
  if ((COMP_CWORD == 1)); then
    offers="--help --version $("$program" --help | sed -n '/^S[A-Za-z]*:/,$s/^  \([a-z][a-z]*\) .*/\1/p')"
  else
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed '/^Examples:/,$d')
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    if [[ $word == -* ]]; then
      offers=$(sed -n 's/^ \{2,10\}\(-[a-z], *\)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
      offers=$(sed -n "s/^ *$previous [^{]*{\([a-z,]*\)}.*/\1/p" <<<"$help" | tr , ' ')
    elif [[ $previous == toolkit ]]; then
      offers=install
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "${offers:-}" -- "$word")
}

complete -o default -F _gauntlet gauntlet
