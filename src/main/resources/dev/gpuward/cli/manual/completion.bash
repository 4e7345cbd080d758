# Completes gpuward's commands in bash, by asking gpuward.
_gpuward() {
  local line=${COMP_LINE:0:COMP_POINT} start word _meaning
  local -a before
  # bash cuts a word at : and =, and replaces only its last part.
  line=${line%"$2"}
  start=${line##* }
  [[ $start == *[:=] ]] || start=
  read -a before <<<"${line% *}"
  COMPREPLY=()
  while IFS=$'\t' read -r word _meaning; do
    # A lease's name is anyone's text, so it is quoted and never expanded.
    printf -v word %q "${word#"$start"}"
    COMPREPLY+=("${word//\\,/,}")
  done < <("${1/#\~\//$HOME/}" completion --words -- "${before[@]:1}" "$start$2" 2>/dev/null)
  [[ $3 != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$2")
}
complete -o default -F _gpuward gpuward
