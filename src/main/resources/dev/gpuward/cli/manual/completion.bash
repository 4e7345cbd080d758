# Completes gpuward's commands in bash, by asking gpuward.
_gpuward() {
  local word _meaning
  COMPREPLY=()
  while IFS=$'\t' read -r word _meaning; do
    # A lease's name is anyone's text, so it is quoted and never expanded.
    printf -v word %q "$word"
    COMPREPLY+=("${word//\\,/,}")
  done < <("${1/#\~\//$HOME/}" completion --words -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null)
  [[ $3 != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$2")
}
complete -o default -F _gpuward gpuward
