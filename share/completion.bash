# shellcheck shell=bash
# Completes dpcxx's own options from its help text, and Clang's from Clang's table.
_dpcxx() {
  local line=${COMP_LINE:0:COMP_POINT} word candidates
  word=${line##* }
  case $word in
  -fsycl-targets=*) candidates="spir64 native_cpu nvptx64-nvidia-cuda amdgcn-amd-amdhsa spir64_gen" word=${word#*=} ;;
  -*=*) return ;;
  -*) candidates="$("$1" --help | grep -oE '^  -[^ <]+') $("$1" --autocomplete="$word" | cut -f1)" ;;
  *) ((COMP_CWORD == 1)) && candidates="inspect kernels compile-commands cache" ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "${candidates:-}" -- "$word")
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}
complete -o default -F _dpcxx dpcxx
