#!/bin/sh
# Starts gpuward on the Java runtime beside it or, in the portable zip, on an installed one.
self=${GPUWARD_LAUNCHER:-$0}
[ "${self##*/}" = ais-check ] && set -- ais-check "$@"
case $self in */*) ;; *) self=./$self ;; esac
[ -L "$self" ] && self=$(readlink -f -- "$self")
image=${self%/*}/..
build=$image/lib/gpuward
case $image in *:*) echo "gpuward: Java cannot run from a path with a colon, such as $self" >&2 && exit 2 ;; esac

# Java loads a start-up cache whole, so the leasing commands keep their code in one of their own.
case ${1-} in
  run | daemon | status | events | stop | reclaim | hold | resume) kind=lease ;;
  submit | jobs | logs | history | top) kind=lease ;;
  serve | unload) kind=lease ;;
  *) kind=main ;;
esac
kind=${GPUWARD_TRAIN:-$kind}
main=dev.gpuward.cli.Main child_cache=-Xshare:auto
if [ -f "$build.$kind.aot" ]; then
  cache=-XX:AOTCache=$build.$kind.aot child_cache=$cache
elif [ -n "${GPUWARD_TRAIN-}" ]; then
  cache=-XX:AOTCacheOutput=$build.$kind.aot main=dev.gpuward.cli.training.Training
else
  cache=-Xshare:auto
fi

# A command that is run for the user gets back what this shell and Java change: its signal masks,
# its limit of open files, and its environment, which travels in pieces that each fit a variable.
options=''
unset pieces piece # Were they exported, they would be too long to pass on.
case ${1-} in
  run | vfio | why | submit | jobs) runs_commands=true ;;
  serve) runs_commands=true ;;
  *) runs_commands=false ;;
esac
# The pids are compared, and not the two folders: the kernel gives a folder of /proc a new inode
# number whenever it has dropped that folder from its cache, as it does when memory is short.
if { $runs_commands || [ "${1-}" = daemon ]; } && [ -r /proc/self/stat ] &&
  read -r pid_in_proc _ </proc/self/stat && [ "$pid_in_proc" != $$ ]; then
  # Each pid that is looked up there would be another process's.
  echo "gpuward: /proc belongs to another pid namespace. Mount one for this namespace, as \`unshare --mount-proc\` does." >&2
  [ "$1" = run ] && exit 125
  exit 2
fi
if $runs_commands && [ -r /proc/$$/environ ]; then
  options=-XX:-MaxFDLimit
  while read -r key mask; do
    case $key in
      SigBlk:) options="$options -Dgpuward.blocked=$mask" ;;
      SigIgn:) options="$options -Dgpuward.ignored=$mask" ;;
    esac
  done </proc/$$/status
  pieces=$(PATH=/usr/bin:/bin:$PATH base64 -w 100000 /proc/$$/environ) || exit 125
  count=0
  for piece in $pieces; do
    count=$((count + 1))
    export "GPUWARD_ENVIRON_$count=$piece"
  done
  # Java would take SIGUSR2 for itself.
  export _JAVA_SR_SIGNUM=60
fi
# Its limit of open files is raised, as it needs two for each connection.
[ "${1-}" = serve ] && options=${options#-XX:-MaxFDLimit}
# Else the daemon would seem to grow for as long as its heap's pages are first being used.
[ "${1-}" = daemon ] && options=-XX:+AlwaysPreTouch

# From these commands 1 means that a fault was found, but a JVM that fails exits 1 too. So Java is
# not left in this shell's place, and says "fault" with a code of its own.
start='command'
case " $* " in
  " fleet"*" check "* | " fleet survey "* | " fleet slurm"*" --health-check "*) ;;
  " doctor "* | "  " | " -"* | " storage "* | " ais-check "* | " diff "* | " runtime "* | " lane "*) ;;
  *) start='exec' ;;
esac
[ $start = command ] && options=-Dgpuward.fault=71
# A JVM that crashes prints its report on stdout, where it would be taken for a node's verdict.
[ "$start ${1-}" = "command fleet" ] && options="$options -XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash"

# Java cannot start in a folder that is gone, and cannot name one whose name is not UTF-8.
if [ ! -e "${PWD-}" ] && [ -z "$(pwd -P 2>/dev/null)" ]; then
  echo "gpuward: the current folder no longer exists. Change to another." >&2
  [ "${1-}" = run ] && exit 125
  exit 2
fi
is_utf8() {
  case $1 in *[!\ -~]*) printf %s "$1" | iconv -f UTF-8 -t UTF-8 >/dev/null 2>&1 ;; esac
}
is_utf8 "$PWD" || options="$options -Duser.dir=/proc/$$/cwd"

# Options meant for other Java programs would void the cache, or stop the JVM.
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS

# The runtime holds gpuward as a module. The portable zip has a jar instead.
java=$image/runtime/bin/java
if [ -d "$image/runtime" ]; then
  options="$options -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:-AOTReplayTraining"
  native_access=dev.gpuward jar='' entry_point=--module=dev.gpuward/$main
else
  native_access=ALL-UNNAMED jar=$build.jar entry_point=$main
  # shellcheck source=src/dist/find-java.sh
  . "$image/lib/find-java.sh"
fi

# A smaller young generation keeps the doctor within 64 MB. With that size, commands that work for
# longer would fill the old generation with garbage.
case ${1:-doctor} in doctor | -*) young=3m ;; *) young=4m ;; esac

# Java does not read TMPDIR.
temporary=/tmp
case ${TMPDIR-} in /*) [ -d "$TMPDIR" ] && is_utf8 "$TMPDIR" && temporary=$TMPDIR ;; esac

# Rows and columns, if stdout is a terminal. Java would need a slow native call to learn them.
terminal=
if [ -t 1 ]; then
  { terminal=$(stty size <&3 2>/dev/null); } 3<&1
fi

# Java can name a file only in its locale's encoding, so it runs in UTF-8 and is told the real one.
locale=${LC_ALL:-${LC_CTYPE:-${LANG-}}}
launch() {
  # shellcheck disable=SC2086
  LC_ALL=C.UTF-8 $start "$java" "$cache" $options \
    -Xlog:disable -XX:+DisplayVMOutputToStderr --enable-native-access=$native_access \
    -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms8m -Xmn$young -Xmx384m \
    -XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=16m \
    -Dgpuward.launcher="$self" -Dgpuward.cache="$child_cache" -Dgpuward.locale="$locale" \
    -Dorg.sqlite.lib.path="$image/lib" -Djava.io.tmpdir="$temporary" \
    -Dgpuward.terminal="$terminal" ${jar:+-cp "$jar"} "$entry_point" "$@"
}

# `why` must get the signals that are sent to this process, so Java does take its place. Under a
# limit that may stop Java, it is tried first.
# shellcheck disable=SC3045
if [ "${1-}" = why ] && [ "$(ulimit -v)" != unlimited ] && ! (launch --version >/dev/null); then
  echo "gpuward: its Java runtime could not start" >&2 && exit 2
fi
launch "$@"
status=$?
case $status in
  0 | 2) exit $status ;;
  71) exit 1 ;;
esac
# Slurm and Kubernetes take the first line that a fleet check prints for its result.
[ "${1-}" = fleet ] && echo "unknown: gpuward's Java runtime failed" && exit 2
[ $status = 1 ] && echo "gpuward: its Java runtime could not start" >&2 && exit 2
exit $status
