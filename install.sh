#!/bin/sh
# Installs, upgrades or removes gpuward. It needs no root, and fetches nothing but a git URL that you name.
set -eu
# What root installs is for every user.
[ "$(id -u)" != 0 ] || umask 022

usage() {
  cat <<'END'
Install or upgrade gpuward, under ~/.local or another prefix.

  install.sh gpuward-*-linux-*.tar.gz    from that tarball, or its unpacked folder
  install.sh URL [--ref REF]             build it from that git repository
  install.sh                             from the folder that this script is in
  install.sh --uninstall                 remove it; your config and state stay

  --prefix DIR    Put it in DIR/lib/gpuward, with links in DIR/bin and DIR/share.

Building needs git, Maven and a JDK 25. A tarball needs none of them.
END
}

say() { printf '%s\n' "$1"; }

fail() {
  say "install.sh: $1" >&2
  exit 2
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
prefix='' source='' ref='' uninstall=''
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage && exit ;;
    --uninstall) uninstall=yes ;;
    --prefix=?*) prefix=${1#*=} ;;
    --ref=?*) ref=${1#*=} ;;
    --prefix | --ref)
      [ -n "${2-}" ] || fail "$1 needs a value"
      if [ "$1" = --ref ]; then ref=$2; else prefix=$2; fi
      shift
      ;;
    -* | '') fail "there is no option \"$1\". See install.sh --help." ;;
    *)
      [ -z "$source" ] || fail "name the one to install, not both $source and $1"
      source=$1
      ;;
  esac
  shift
done

# The copy of this script in an installation looks after that installation.
case $here in */lib/gpuward) prefix=${prefix:-${here%/lib/gpuward}} ;; esac
[ -n "$prefix${HOME-}" ] || fail "HOME is not set: say where, with --prefix DIR"
prefix=${prefix:-$HOME/.local}
case $prefix in
  /*) ;;
  \~/*)
    [ -n "${HOME-}" ] || fail "HOME is not set, so ~ means nothing: give --prefix in full"
    prefix=$HOME/${prefix#??}
    ;;
  *) prefix=$PWD/${prefix#./} ;;
esac
prefix=${prefix%/}
home=$prefix/lib/gpuward
case $prefix in *:*) fail "Java cannot run from a path with a colon, such as $prefix" ;; esac

is_image() { [ -f "$1/bin/gpuward" ] && [ -d "$1/runtime" ]; }

# The paths, under an image and under the prefix alike, that get a link.
linked() { (cd "$1" && find bin/gpuward share -type f); }

is_our_link() { case $(readlink -- "$prefix/$1") in */lib/gpuward/"$1") ;; *) false ;; esac; }

remove_links() {
  linked "$1" | while read -r path; do
    if is_our_link "$path"; then rm -f -- "$prefix/$path"; fi
  done
}

make_links() {
  linked "$home" | while read -r path; do
    mkdir -p -- "$prefix/${path%/*}" || exit
    is_our_link "$path" || ln -s "$home/$path" "$prefix/$path" || exit
  done
}

[ ! -e "$home" ] || is_image "$home" || fail "$home is not an installation of gpuward, so it is left alone"

if [ -n "$uninstall" ]; then
  [ -z "$source" ] || fail "--uninstall takes no tarball or URL"
  [ -d "$home" ] || fail "gpuward is not installed in $prefix"
  for unit in "${XDG_CONFIG_HOME:-${HOME-}/.config}/systemd/user" /etc/systemd/system; do
    if grep -qsF "$home/bin/gpuward" "$unit/gpuward.service"; then
      fail "$unit/gpuward.service runs it. First run: gpuward service uninstall$([ "${unit##*/}" = user ] || say ' --system')"
    fi
  done
  [ -w "$prefix/lib" ] || fail "cannot write to $prefix/lib. Use sudo."
  remove_links "$home"
  rm -rf -- "$home"
  say "Removed gpuward from $prefix. Your config and state are still there."
  exit
fi

verify() {
  sums=$(dirname -- "$1")/SHA256SUMS
  if ! grep -qsF -- "${1##*/}" "$sums"; then
    [ ! -f "$sums" ] || say "$sums does not list ${1##*/}, so its checksum was not checked."
    return 0
  fi
  grep -qF "$(sha256sum <"$1" | cut -c1-64)" "$sums" ||
    fail "$1 does not match $sums. Delete both, and download them again."
}

unpack() {
  verify "$1"
  mkdir "$work/unpacked"
  gzip -t <"$1" 2>/dev/null || fail "$1 is no .tar.gz, or it is damaged. Download it again."
  complaints=$(tar -xzof - -C "$work/unpacked" <"$1" 2>&1) ||
    fail "could not unpack $1 in $prefix/lib, which needs 200 MB: $(say "$complaints" | sed q)"
  is_image "$work/unpacked/"* || fail "$1 is not gpuward's Linux tarball"
  mv "$work/unpacked/"* "$new"
}

copy() {
  complaints=$({ cp -pPR -- "$1/." "$new" && chown -hR "$(id -u):$(id -g)" "$new"; } 2>&1) ||
    fail "could not copy $1 to $prefix/lib, which needs 200 MB: $(say "$complaints" | sed q)"
}

# The checkout's launcher finds the JDK and builds.
build() {
  [ -f "$1/gpuward" ] && [ -f "$1/pom.xml" ] || fail "${source:-$1} is not gpuward's source"
  XDG_CONFIG_HOME=/nonexistent sh "$1/gpuward" --version >/dev/null || exit 2
  copy "$1/target/gpuward"
}

clone() {
  command -v git >/dev/null || fail "building from a URL needs git"
  git clone -q -- "$1" "$work/source" || fail "could not clone $1"
  [ -z "$ref" ] || git -C "$work/source" checkout -q "$ref" -- || fail "$1 has no branch, tag or commit $ref"
  build "$work/source"
}

if [ -z "$source" ]; then
  set -- "$here"/gpuward-*-linux-*.tar.gz
  if is_image "$here" || [ -f "$here/pom.xml" ]; then
    [ "$here" != "$home" ] || fail "name the tarball or the git URL to upgrade from"
  elif [ $# = 1 ] && [ -f "$1" ]; then
    source=$1
  else
    fail "name a tarball or a git URL. See install.sh --help."
  fi
fi
case $source in
  '') fetch=here ;;
  *://*.tar.gz) fail "download $source first, and name the file" ;;
  *://* | *@*:*) fetch=clone ;;
  *.deb) fail "$source is for apt: sudo apt install ./${source##*/}" ;;
  *.zip) fail "$source needs no installing: unpack it, and run its bin/gpuward" ;;
  *)
    [ -e "$source" ] || fail "there is no file $source"
    [ ! -f "$source/bin/gpuward.cmd" ] || is_image "$source" || fail "$source needs no installing: run its bin/gpuward"
    if is_image "$source"; then fetch=copy; elif [ -d "$source" ]; then fetch=clone; else fetch=unpack; fi
    ;;
esac
[ -z "$ref" ] || [ "$fetch" = clone ] || fail "--ref goes with a git URL"

# Whatever ends this script early, the old installation comes back.
clean_up() {
  if [ -e "$work/swapping" ]; then
    if [ ! -e "$new" ]; then
      remove_links "$home"
      mv "$home" "$new"
    fi
    if [ -e "$work/old" ]; then
      mv "$work/old" "$home"
      make_links 2>/dev/null || true
    fi
  fi
  rm -rf -- "$work"
}

# All is made ready beside the old installation, which is then swapped for it by two renames.
mkdir -p -- "$prefix/lib" 2>/dev/null && work=$(mktemp -d "$prefix/lib/.gpuward.XXXXXX" 2>/dev/null) ||
  fail "cannot write to $prefix/lib. Choose another --prefix, or use sudo."
new=$work/new
trap clean_up EXIT
trap 'exit 2' HUP INT TERM

if [ "$fetch" != here ]; then
  "$fetch" "$source"
elif is_image "$here"; then
  copy "$here"
else
  build "$here"
fi
chmod -R u+w,a+rX "$new"

# A mistake in the user's own tables must not pass for a build that does not run.
try() { XDG_CONFIG_HOME=/nonexistent "$new/bin/gpuward" "$@"; }
version=$(try --version) && try doctor --demo healthy >/dev/null ||
  fail "this build does not run here, on $(uname -sm). The portable zip runs wherever Java 24 does."
linked "$new" | while read -r path; do
  if [ -e "$prefix/$path" ] || [ -L "$prefix/$path" ]; then
    is_our_link "$path" || fail "$prefix/$path is in the way. Remove it, or choose another --prefix."
  fi
done

: >"$work/swapping"
if [ -e "$home" ]; then
  remove_links "$home"
  mv "$home" "$work/old"
fi
mv "$new" "$home"
make_links || fail "could not make the links in $prefix"
rm "$work/swapping"

say "Installed $version in $home."
[ ! -e "$work/old" ] || say "If a gpuward daemon is running, restart it. Its leases are kept."
case :$PATH: in
  *:"$prefix/bin":*) say "Run: gpuward" ;;
  *) say "$prefix/bin is not on your PATH. Add it, or run: $prefix/bin/gpuward" ;;
esac
