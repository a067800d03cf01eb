# Builds the checkout at $root. The functions that build expect its lock to be held.

. "$root/scripts/toolchain.sh"

launcher=$root/cli/target/varve/bin/varve
# Dated when the last build of the distribution began, so that an edit during it counts as newer.
built=$root/target/built
# Exists while some classes may have been compiled without Error Prone.
unchecked=$root/target/unchecked

run_maven() (
  cd "$root" || exit
  # Maven's own libraries would otherwise print warnings on JDK 25.
  MAVEN_OPTS="--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}"
  export MAVEN_OPTS
  exec "$mvn" "$@"
)

# build_distribution MAVEN_ARGUMENTS...
build_distribution() {
  mkdir -p "$root/target" && rm -f "$built" && touch "$built.next" || return
  run_maven "$@" || return
  # The marker is gone if the build began with "clean".
  [ ! -e "$built.next" ] || mv "$built.next" "$built"
}

is_up_to_date() {
  [ -x "$launcher" ] && [ -e "$built" ] || return
  # Directories count too: deleting a source changes nothing else.
  newer=$(find "$root/pom.xml" "$root/.mvn" "$root"/*/pom.xml "$root"/*/src \
    -path "$root/*/src/test" -prune -o -newer "$built" -print) && [ -z "$newer" ]
}

# Builds the distribution without tests or checks, and shows Maven's output only if it fails.
build_quickly_if_stale() {
  is_up_to_date && return
  require_maven
  say "building"
  mkdir -p "$root/target" && touch "$unchecked" || fail "cannot write to $root/target"
  # A run this short ends before the optimising compiler pays off.
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}"
  log=$root/target/build.log
  build_distribution --batch-mode --quiet -Dquick --projects cli --also-make package \
    </dev/null >"$log" 2>&1 || {
    cat "$log" >&2
    fail "the build failed"
  }
}

# build_with_checks MAVEN_ARGUMENTS...
build_with_checks() {
  if [ -e "$unchecked" ]; then
    # Maven would find these up to date, and Error Prone would never see their sources.
    rm -rf "$root"/*/target/classes "$root"/integrations/*/target/classes && rm "$unchecked" || return
  fi
  case " $* " in
    *" -pl"* | *" --projects"* | *" -rf"* | *" --resume"* | *" -N "* | *" -f"*) run_maven "$@" ;;
    *" package "* | *" verify "* | *" install "*) build_distribution "$@" ;;
    *) run_maven "$@" ;;
  esac
}
