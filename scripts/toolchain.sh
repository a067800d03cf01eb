# Finds a JDK 25 and Maven, and installs them into the user's cache if one is missing.

cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/varve
toolchain=$cache/toolchain

say() {
  printf 'varve: %s\n' "$*" >&2
}

# The code is that of the command for any other failure. Its 1 means that a key is absent.
fail() {
  say "$@"
  exit 4
}

has() {
  command -v "$1" >/dev/null 2>&1
}

# locked DIRECTORY COMMAND...: runs the command in a subshell, one at a time for that directory.
# The kernel holds the lock, so a killed run leaves none behind.
locked() (
  exec 9<"$1"
  if ! take_lock now; then
    say "waiting for another run in $1"
    take_lock wait || fail "cannot lock $1"
  fi
  shift
  "$@"
)

take_lock() {
  if ! has flock; then # as on macOS
    perl -MFcntl=:flock -e 'flock STDIN, LOCK_EX | (shift eq "now" && LOCK_NB) or exit 1' "$1" <&9
  elif [ "$1" = now ]; then
    flock -n 9
  else
    flock 9
  fi
}

is_jdk_25() {
  [ -x "$1/bin/javac" ] && grep -qs '^JAVA_VERSION="25[."-]' "$1/release"
}

find_jdk() {
  on_path=$(command -v javac) && on_path=$(readlink -f "$on_path")
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" \
    /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/Library/Java/JavaVirtualMachines/*/Contents/Home \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    if is_jdk_25 "$candidate"; then
      (CDPATH='' cd "$candidate" && pwd)
      return
    fi
  done
  return 1
}

install_toolchain() {
  [ -e "$toolchain/complete" ] && return # by the run that this one waited for
  say "installing JDK 25 and Maven from conda-forge into $toolchain"
  rm -rf "$toolchain"
  "$1" create --yes --quiet --prefix "$toolchain" --override-channels --channel conda-forge \
    openjdk=25 maven </dev/null >"$cache/install.log" 2>&1 || {
    tail -n 20 "$cache/install.log" >&2
    fail "$1 failed; install JDK 25 and Maven yourself, or see $cache/install.log"
  }
  touch "$toolchain/complete"
}

# use_cached_toolchain MISSING ADVICE
use_cached_toolchain() {
  [ -e "$toolchain/complete" ] && return
  for installer in micromamba "${MAMBA_EXE:-mamba}" conda "${CONDA_EXE:-conda}"; do
    if has "$installer"; then
      mkdir -p "$cache" && locked "$cache" install_toolchain "$installer" || exit
      return
    fi
  done
  fail "$1 was not found. $2, or install micromamba or conda and this script will fetch it."
}

# Exports JAVA_HOME.
require_jdk() {
  if ! JAVA_HOME=$(find_jdk); then
    use_cached_toolchain "JDK 25" "Install it and set JAVA_HOME"
    JAVA_HOME=$toolchain/lib/jvm
  fi
  export JAVA_HOME
}

# Sets $mvn.
require_maven() {
  if ! mvn=$(command -v mvn); then
    use_cached_toolchain Maven "Install it and put mvn on the PATH"
    mvn=$toolchain/bin/mvn
  fi
}
