# shellcheck shell=bash
# Sourced by each step, from this folder. node.env has the design's values and site.env the site's.

# shellcheck source=/dev/null
source ./node.env
# shellcheck source=/dev/null
source ./site.env
export DEBIAN_FRONTEND=noninteractive
ROOT=${RAILYARD_ROOT:-} # a folder that stands for /, in tests

changed() { printf 'changed: %s\n' "$*"; }
warn() { printf 'warning: %s\n' "$*" >&2; }
fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
has() { command -v "$1" >/dev/null; }
at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }
installed() { [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

apt_install() {
  apt-get update -qq
  apt-get install -y -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-confold "$@"
}

# Leaves a package that is there at its version.
install_packages() {
  local package missing=()
  for package in "$@"; do installed "${package%%=*}" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  apt_install "${missing[@]}"
  changed "installed ${missing[*]}"
}

# install_download URL: a .deb that depends on nothing more.
install_download() {
  local folder
  folder=$(mktemp -d)
  install_packages ca-certificates curl
  curl -fsSL --retry 5 -o "$folder/package.deb" "$1"
  dpkg -i "$folder/package.deb"
  rm -r "$folder"
}

# put PATH MODE [OWNER] <CONTENT
put() {
  local path=$ROOT$1 partial
  mkdir -p "${path%/*}"
  partial=$(mktemp "${path%/*}/.railyard.XXXXXX")
  cat >"$partial"
  if cmp -s "$partial" "$path" && [[ $(stat -c %a "$path") == "$2" ]]; then
    rm "$partial"
    return
  fi
  chmod "$2" "$partial"
  [[ -z ${3:-} ]] || chown "$3:$3" "$partial"
  mv "$partial" "$path"
  changed "wrote $1"
}

# run_service NAME [FILE...]: keeps it running, and restarts it if the files have changed since.
run_service() {
  local service=$1 stamp=$ROOT/var/lib/railyard/$1 digest
  shift
  digest=$(cat /dev/null "$@" | sha256sum)
  if ! systemctl is-enabled --quiet "$service"; then
    systemctl enable --quiet "$service"
    changed "enabled $service"
  fi
  if systemctl is-active --quiet "$service"; then
    (($#)) && [[ $(cat "$stamp" 2>/dev/null) != "$digest" ]] || return 0
  fi
  systemctl daemon-reload
  systemctl restart "$service"
  mkdir -p "${stamp%/*}"
  (umask 077 && echo "$digest" >"$stamp")
  changed "started $service"
}

is_mounted() { mountpoint -q "$ROOT$1"; }

fstab_field() {
  local text=${1//\\/\\134}
  text=${text// /\\040}
  printf '%s' "${text//#/\\043}"
}

# The line of /etc/fstab that mounts PATH, if any.
fstab_line() {
  TARGET=$(fstab_field "$1") awk '$1 !~ /^#/ && $2 == ENVIRON["TARGET"]' "$ROOT/etc/fstab"
}

# mount_at PATH SOURCE TYPE OPTIONS. Only a line with the option x-railyard is ever replaced.
mount_at() {
  local path=$1 line old table
  line="$(fstab_field "$2") $(fstab_field "$path") $3 $4,x-railyard 0 0"
  old=$(fstab_line "$path")
  if ! is_mounted "$path"; then
    mkdir -p "$ROOT$path"
    [[ -z $(ls -A "$ROOT$path") ]] || fail "$path holds files, which a mount would hide: move them"
  fi
  if [[ -n $old && $old != *x-railyard* ]]; then
    warn "/etc/fstab has a line of yours for $path, which stays"
  elif [[ $old != "$line" ]]; then
    table=$(OLD=$old awk 'ENVIRON["OLD"] == "" || $0 != ENVIRON["OLD"]' "$ROOT/etc/fstab")
    put /etc/fstab 644 <<<"$table"$'\n'"$line"
    systemctl daemon-reload
    if is_mounted "$path"; then warn "$path keeps its old mount until the next boot"; fi
  fi
  is_mounted "$path" && return
  mount --target "$ROOT$path"
  changed "mounted $path"
}

# As /tmp is: anyone can make a folder there, and nobody can remove another's.
open_to_all() {
  mkdir -p "$ROOT$1"
  [[ $(stat -c %a "$ROOT$1") != 1777 ]] || return 0
  chmod 1777 "$ROOT$1"
  changed "opened $1 to all users"
}
