# shellcheck shell=bash
# What the set-ups share: a scratch folder, servers on loopback, and stopping them all again.

root=$(dirname -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")")
folder=$(mktemp -d)

stop_all() {
  local running
  mapfile -t running < <(jobs -p)
  if ((${#running[@]} > 0)); then
    kill "${running[@]}" 2>/dev/null || true
  fi
  wait
  rm -rf -- "$folder"
}
trap stop_all EXIT
trap exit INT TERM

die() {
  echo "$0: $1" >&2
  exit 1
}

require() {
  command -v "$1" >/dev/null || die "$1 is not on PATH: install $2"
}

# Succeeds if something listens on the port $1.
listens() {
  (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# Runs a server for the port $2 in the background, and waits until it listens. $1 says what it is.
start() {
  local role=$1 port=$2
  shift 2
  listens "$port" && die "port $port is taken: give another first port"
  "$@" >"$folder/$port.log" 2>&1 &
  until listens "$port"; do
    kill -0 $! 2>/dev/null || die "the $role did not start: $(<"$folder/$port.log")"
    sleep 0.1
  done
  echo "$role on port $port, process $!"
}

# Starts Ebb on the port $2, with the remaining arguments as further lines of its configuration.
start_ebb() {
  local role=$1 port=$2
  shift 2
  mkdir "$folder/$port"
  printf '%s\n' "bind 127.0.0.1" "port $port" "dir \"$folder/$port\"" 'save ""' "$@" >"$folder/$port.conf"
  start "$role" "$port" "$root/bin/ebb-server" "$folder/$port.conf"
}

run_until_interrupted() {
  echo "Ready. Ctrl-C stops all. The configurations and logs are in $folder"
  wait
}
