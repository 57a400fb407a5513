# shellcheck shell=bash
# What the image's entrypoint and health check share.

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit 1
}

# Sets $password to the one that the environment gives, if any.
read_password() {
  password=${EBB_PASSWORD-}
  if [[ -v EBB_PASSWORD_FILE ]]; then
    [[ ! -v EBB_PASSWORD ]] || die "set EBB_PASSWORD or EBB_PASSWORD_FILE, not both"
    [[ -f $EBB_PASSWORD_FILE && -r $EBB_PASSWORD_FILE ]] ||
      die "EBB_PASSWORD_FILE is \"$EBB_PASSWORD_FILE\", which is no file that user $EUID can read"
    password=$(<"$EBB_PASSWORD_FILE")
    password=${password%$'\r'}
    [[ -n $password ]] || die "$EBB_PASSWORD_FILE is empty"
  elif [[ -v EBB_PASSWORD && -z $password ]]; then
    die "EBB_PASSWORD is set, but empty"
  fi
  [[ $password != *[$'\r\n']* ]] || die "the password has more than one line"
}

# Prints $1 as one word of a config file, or of a line for redis-cli.
quote() {
  local text=${1//\\/\\\\}
  printf '"%s"' "${text//\"/\\\"}"
}
