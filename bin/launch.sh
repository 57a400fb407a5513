# shellcheck shell=bash
# What the launchers share: finding Java, and keeping a checkout's jar up to date.
# A launcher sets $root to the folder above bin/ and then sources this file.

: "${root?is set by the launcher}"
readonly OLDEST_JAVA=17

# In the C locale, which containers and service managers default to, Java cannot open a file
# whose name is not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) export LC_ALL=C.UTF-8 ;;
esac

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit 1
}

# Sets $java to the executable, $java_version to its version and $java_major to its feature release.
find_java() {
  if [[ -d $root/runtime && ! -f $root/pom.xml ]]; then
    # The archive of classes that comes with this runtime fits no other.
    java=$root/runtime/bin/java
    [[ -x $java ]] || die "$java is missing, or may not be run: unpack the archive again with tar"
  elif [[ -n ${JAVA_HOME:-} ]]; then
    java=$JAVA_HOME/bin/java
    [[ -x $java ]] || die "JAVA_HOME is $JAVA_HOME, which has no bin/java"
  else
    java=$(command -v java) || die "no java on PATH: install Java $OLDEST_JAVA or later, or set JAVA_HOME"
  fi

  # Reading the release file saves starting a JVM. Version managers' shims have none.
  local release description pattern='(JAVA_VERSION=| version )"(([0-9]+)[^"]*)"'
  release=${java%/bin/java}/release
  if [[ ! -f $release || -L $java ]]; then
    release=$(readlink -f -- "$java")
    release=${release%/bin/java}/release
  fi
  if [[ -f $release ]]; then
    description=$(<"$release")
  else
    description=$("$java" -version 2>&1) || true
  fi
  [[ $description =~ $pattern ]] || die "cannot tell the version of $java: Java $OLDEST_JAVA or later is needed"
  java_version=${BASH_REMATCH[2]}
  java_major=${BASH_REMATCH[3]}
  ((java_major >= OLDEST_JAVA)) || die "$java is Java ${BASH_REMATCH[2]}, but $OLDEST_JAVA or later is needed"
}

# Sets $jar to the executable jar of the module $1. In a checkout, builds it first if need be.
find_jar() {
  jar=$root/lib/$1.jar
  if [[ -f $root/pom.xml ]]; then
    jar=$root/$1/target/$1.jar
    # The lock is on the checkout's folder, so it covers the modules that the jars share and
    # outlasts `mvn clean`. It ends with the subshell, so the JVM does not inherit it.
    (
      lock_stdin
      jar_is_fresh || build_jar "$1"
    ) <"$root" || exit
  fi
  [[ -f $jar ]] || die "$jar is missing"
}

lock_stdin() {
  if command -v flock >/dev/null; then
    flock 0
  else
    perl -MFcntl=:flock -e 'flock STDIN, LOCK_EX or exit 1' # macOS has no flock(1)
  fi || die "cannot lock $root for the build"
}

# Folders are compared too: deleting or renaming a source changes the time of its folder.
jar_is_fresh() {
  [[ -f $jar && -z $(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main -newer "$jar" -print -quit) ]]
}

build_jar() {
  command -v mvn >/dev/null || die "$jar has to be built, and there is no mvn on PATH: install Maven"
  printf '%s: building %s\n' "${0##*/}" "$jar" >&2

  # A running JVM keeps reading a jar that was unlinked, but breaks on one that is rewritten.
  local started=$jar.started
  { mkdir -p "${jar%/*}" && rm -f "$jar" && touch "$started"; } 2>/dev/null || die "cannot write to ${jar%/*}"
  if ! (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip=true package -pl "$1" -am) </dev/null >&2; then
    rm -f "$jar" "$started"
    die "the build failed"
  fi
  # Dated from the start of the build, the jar is stale if a source was saved meanwhile.
  touch -c -r "$started" "$jar"
  rm -f "$started"
}

# Sets $archive to the file that holds the jar's classes, parsed and checked, for this JVM. The jar's
# checksum is in its name, because some JVMs would run the classes of another jar.
find_archive() {
  archives=${jar%.jar}-java-$java_version
  local sum
  sum=$(cksum <"$jar")
  archive=$archives-${sum// /-}-classes
}

# Records what a server loads with $jvm_options, and makes $archive of that.
make_archive() (
  folder=$(mktemp -d "$archive.XXXXXX") || exit
  trap 'rm -rf -- "$folder"' EXIT
  train=("$java" "${jvm_options[@]}" "-Debb.training=$folder")
  if ((java_major >= 25)); then
    # Machine code in the archive would crash on a processor with fewer instructions.
    "${train[@]}" -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTStubCaching \
      "-XX:AOTCacheOutput=$folder/archive" -jar "$jar"
  else
    "${train[@]}" "-XX:DumpLoadedClassList=$folder/list" -jar "$jar" &&
      "$java" -XX:+UseSerialGC -Xshare:dump "-XX:SharedClassListFile=$folder/list" \
        "-XX:SharedArchiveFile=$folder/archive" -cp "$jar"
  fi </dev/null >/dev/null && rm -f -- "$archives"-*-classes && mv -- "$folder/archive" "$archive"
)

# Adds $archive to $jvm_options if there is one.
use_archive() {
  [[ -s $archive ]] || return 0
  # Moved to a random address, all of it would be read and rewritten, and so be resident.
  jvm_options+=(-XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0)
  if ((java_major >= 25)); then
    # The cache's profiles are of a start, and would have the compiler work on code that runs once.
    jvm_options+=("-XX:AOTCache=$archive" '-Xlog:aot*=off' -XX:-AOTReplayTraining)
  else
    jvm_options+=("-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off')
  fi
}

# Prints the least limit of this process's cgroup and those above it, in bytes, if that is below the
# machine's memory. $1 stands for the root of the file system.
memory_limit() {
  [[ -r $1/proc/self/cgroup ]] || return 0
  local found='' least controllers group file limit
  read -r _ least _ <"$1/proc/meminfo"
  least=$((least * 1024))
  while IFS=: read -r _ controllers group; do
    while [[ $group == /* ]]; do
      case ,$controllers, in
        ,,) file=$1/sys/fs/cgroup$group/memory.max ;;
        *,memory,*) file=$1/sys/fs/cgroup/memory$group/memory.limit_in_bytes ;;
        *) break ;;
      esac
      limit=
      [[ ! -r $file ]] || limit=$(<"$file")
      if [[ $limit =~ ^[0-9]{1,18}$ ]] && ((limit < least)); then
        least=$limit
        found=$limit
      fi
      [[ $group != / ]] || break
      group=${group%/*}
      group=${group:-/}
    done
  done <"$1/proc/self/cgroup"
  printf %s "$found"
}

# Appends the words of $1 to the array $jvm_options, where later options override earlier ones.
override_jvm_options() {
  local words collector='-XX:\+Use[A-Za-z0-9]+GC([[:space:]]|$)'
  # Collectors are the exception: the JVM refuses to start with two.
  if [[ $1 =~ $collector ]]; then
    jvm_options+=(-XX:-UseSerialGC)
  fi
  read -r -d '' -a words <<<"$1" || true
  jvm_options+=(${words[@]+"${words[@]}"})
}
