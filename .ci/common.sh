# shellcheck shell=bash
# What the checks of the packages share.
set -o errtrace
trap 'echo "${BASH_SOURCE[0]}: line $LINENO failed: $BASH_COMMAND" >&2' ERR

checkout=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
peers=${EBB_PEERS:-$HOME/.cache/ebb-peers}
# conda-forge's JDKs cannot link a runtime: they have no jmods.
link_jdk=${EBB_LINK_JDK:-/usr/lib/jvm/temurin-25-jdk-$(dpkg --print-architecture)}
export checkout link_jdk

# Runs the script again with processes, mounts and a network of its own, which end with it.
isolate() {
  if (($$ != 1)); then
    exec unshare --fork --kill-child --pid --mount-proc --net "$0" "$@"
  fi
  ip link set lo up
}

# Copies a bare Debian to the folder $1.
copy_debian() {
  if [[ ! -d $peers/debian ]]; then
    rm -rf --one-file-system "$peers/debian.part"
    # Its mounts end with the namespace, however it ends.
    unshare --mount debootstrap --variant=minbase --include=logrotate bookworm "$peers/debian.part" >/dev/null
    rm -f "$peers"/debian.part/var/cache/apt/archives/*.deb
    mv "$peers/debian.part" "$peers/debian"
  fi
  cp -a "$peers/debian" "$1"
}

# Repeats a command until it succeeds, for about 20 seconds.
await() {
  for _ in {1..400}; do
    if "$@" &>/dev/null; then
      return
    fi
    sleep 0.05
  done
  "$@"
}

# Whether the output of the command that follows $1 contains $1.
says() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || { echo "expected \"$1\" from $2, but got: $output" >&2 && false; }
}

# Whether the command that follows $1 fails, with $1 in its output.
refuses() {
  local output
  if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
    echo "expected $2 to fail with \"$1\", but got: $output" >&2
    false
  fi
}

# A key goes at its deadline, though nobody asks for it. The arguments are for redis-cli.
try_expiry() {
  await says PONG redis-cli "$@" PING
  [[ $(redis-cli "$@" <<<$'MULTI\nSET brief x PX 200\nGET brief\nEXEC' | tail -n 1) == x ]]
  await says expired_keys:1 redis-cli "$@" INFO stats
  [[ $(redis-cli "$@" EXISTS brief) == 0 ]]
}

# Sends SIGTERM to $server, which has to end with the status 0.
stop() {
  kill "$server"
  wait "$server"
  server=
}

# With this, a JVM that cannot use its ahead-of-time cache does not start.
export STRICT_CACHE=-XX:AOTMode=on

# Fails on a dead link or anchor in the manual under the folder $1.
check_links() {
  (cd "$1" && "$peers/lychee/bin/lychee" --offline --include-fragments --no-progress README.md '**/*.md')
}
