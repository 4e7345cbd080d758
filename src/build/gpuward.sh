#!/bin/sh
# Starts gpuward on the Java runtime beside it.
self=$0
[ "${self##*/}" = ais-check ] && set -- ais-check "$@"
case $self in */*) ;; *) self=./$self ;; esac
[ -L "$self" ] && self=$(readlink -f -- "$self")
image=${self%/*}/..
build=$image/lib/@BUILD@

# The commands that must start quickest have small start-up caches of their own.
case "${1:--} $*" in
  *\ --from* | *\ --ssh* | *\ --container* | *\ --distro*) kind=all ;;
  gpus\ *) kind=gpus ;;
  storage\ * | ais-check\ *) kind=storage ;;
  doctor\ * | diagnose\ * | -*) kind=doctor ;;
  *) kind=all ;;
esac
main=dev.gpuward.cli.Main child_cache=-Xshare:auto
if [ -f "$build.$kind.aot" ]; then
  cache=-XX:AOTCache=$build.$kind.aot child_cache=$cache
elif [ -n "${GPUWARD_TRAIN-}" ]; then
  cache=-XX:AOTCacheOutput=$build.$kind.aot main=dev.gpuward.cli.Training
else
  cache=-Xshare:auto
fi

# Options meant for other Java programs would void the cache, or stop the JVM.
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS

# Rows and columns, if stdout is a terminal. Java would need a slow native call to learn them.
terminal=
if [ -t 1 ]; then
  { terminal=$(stty size <&3 2>/dev/null); } 3<&1
fi

# Java can name a file only in its locale's encoding, so it runs in UTF-8 and is told the real one.
locale=${LC_ALL:-${LC_CTYPE:-${LANG-}}}
LC_ALL=C.UTF-8 exec "$image/runtime/bin/java" "$cache" \
  -Xlog:disable -XX:+DisplayVMOutputToStderr --enable-native-access=ALL-UNNAMED \
  -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms8m -Xmn4m -Xmx384m \
  -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:-AOTReplayTraining \
  -XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=16m \
  -Dgpuward.cache="$child_cache" -Dgpuward.locale="$locale" -Dgpuward.terminal="$terminal" -cp "$build.jar" "$main" "$@"
