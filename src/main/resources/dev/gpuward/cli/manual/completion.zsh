#compdef gpuward
# Completes gpuward's commands in zsh, by asking gpuward.
_gpuward() {
  local word meaning
  local -a offers
  while IFS=$'\t' read -r word meaning; do
    offers+=("${${word//\\/\\\\}//:/\\:}${meaning:+:$meaning}")
  done < <("${${(Q)words[1]}/#\~\//$HOME/}" completion --words -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)
  if (( $#offers )); then
    _describe gpuward offers
  else
    _files
  fi
}

# This file is either loaded by compinit as the function itself, or sourced.
if [[ $funcstack[1] == _gpuward ]]; then
  _gpuward "$@"
else
  compdef _gpuward gpuward
fi
