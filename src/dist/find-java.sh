# shellcheck shell=sh
# Sets java to an installed Java of 24 or later, which is when it learnt this option.
for java in "${JAVA_HOME:+$JAVA_HOME/bin/java}" java /usr/lib/jvm/*/bin/java /usr/lib64/jvm/*/bin/java; do
  "$java" -XX:AOTMode=off -version </dev/null >/dev/null 2>&1 && return
done
echo "gpuward: this needs Java 24 or later: install one (https://adoptium.net), or point JAVA_HOME at one" >&2
[ "${1-}" = run ] && exit 125
exit 2
