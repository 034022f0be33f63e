#!/usr/bin/env bash
# Stands in for the program that it is linked as, and keeps the host's state in $RAILYARD_ROOT/state.
set -euo pipefail
state=$RAILYARD_ROOT/state program=${0##*/}
last=${*: -1}
echo "$program $*" >>"$state/calls"
[[ ! -e $state/broken-$program ]] || exit 1
has_line() { grep -qsxF -- "$2" "$state/$1"; }
add_line() { printf '%s\n' "$2" >>"$state/$1"; }
provide() { ln -sf "$(readlink "$0")" "$RAILYARD_ROOT/bin/$1"; }
create() { mkdir -p "$RAILYARD_ROOT${1%/*}" && printf %s "$2" >"$RAILYARD_ROOT$1"; }

install_package() {
  add_line packages "${1%%=*}"
  case $1 in
    # The package of a test is the program itself.
    *.deb) cp "$1" "$RAILYARD_ROOT/bin/railyard" && chmod 755 "$RAILYARD_ROOT/bin/railyard" ;;
    slurmd | slurmctld | slurmdbd | fio | prometheus | promtool) provide "$1" ;;
    prometheus-alertmanager) provide amtool ;;
    nvidia-open) provide nvidia-smi ;;
    datacenter-gpu-manager-*) provide dcgmi ;;
    ibverbs-utils) provide ibv_devinfo ;;
    cuda-toolkit-*) create /usr/local/cuda/bin/nvcc "" && chmod +x "$RAILYARD_ROOT/usr/local/cuda/bin/nvcc" ;;
    rocm) create /opt/rocm/.info/version 7.1.1 && create /dev/kfd "" ;;
    munge) create /etc/munge/munge.key "" && head -c 128 /dev/urandom >"$RAILYARD_ROOT/etc/munge/munge.key" ;;
  esac
}

case $program in
  apt-get) for word in "${@:2}"; do [[ $word == -* || $word == *::* ]] || install_package "$word"; done ;;
  dpkg-query) has_line packages "$last" && echo installed ;;
  dpkg) add_line packages cuda-keyring ;;
  getent) if [[ $1 == passwd ]]; then has_line users "$last"; else cat "$state/address" 2>/dev/null || true; fi ;;
  useradd) add_line users "$last" ;;
  hostname) cat "$state/name" ;;
  hostnamectl) echo "$last" >"$state/name" ;;
  systemctl)
    case $1 in
      is-enabled) has_line enabled "$last" ;;
      is-active) has_line active "$last" ;;
      enable) add_line enabled "$last" ;;
      start | restart) add_line active "$last" ;;
    esac
    ;;
  mount) add_line mounts "$last" ;;
  mountpoint) has_line mounts "$last" ;;
  lsblk) if [[ $1 == --nodeps ]]; then cat "$state/drives"; else cat "$last.tree" 2>/dev/null || echo "$last "; fi ;;
  blkid) [[ -e $state/labelled ]] ;;
  mdadm) mkdir -p "${2%/*}" && truncate -s 32M "$2" ;;
  mkfs.xfs) echo "$last" >"$state/labelled" ;;
  nvidia-smi) cat "$state/driver" ;;
  slurmd | slurmctld) echo "slurm-wlm 23.11.4" ;;
  sacctmgr) echo '|1' ;;
esac
