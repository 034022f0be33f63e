#!/usr/bin/env bash
# Usage: slurm.sh node|controller
# Installs Slurm with the configuration in ../slurm and the key in ../munge.base64, and starts it.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh
role=$1
daemon=slurmd
[[ $role == node ]] || daemon=slurmctld

install_slurm() {
  local version
  install_packages munge
  # A build of your own stays.
  # Slurm's PMIx plugin, which starts the MPI of nccl-tests, loads a file of libpmix-dev.
  has $daemon || install_packages $daemon slurm-client libpmix-dev
  [[ $role == controller ]] || has fio || install_packages fio
  version=$($daemon -V | awk '{ print $2 }')
  at_least "$version" "$SLURM_VERSION" ||
    fail "Slurm is $version here, and the configuration is for $SLURM_VERSION: install that first"
}

start_munge() {
  local key=/etc/munge/munge.key
  if [[ -s ../munge.base64 ]]; then
    base64 --decode ../munge.base64 >/dev/null || fail "munge.base64 is damaged"
    put $key 400 munge < <(base64 --decode ../munge.base64)
  elif [[ $role == node ]]; then
    fail "munge.base64 is missing: it holds the controller's $key"
  fi
  run_service munge "$ROOT$key"
}

start_accounting() {
  install_packages mariadb-server
  has slurmdbd || install_packages slurmdbd
  run_service mariadb
  mariadb <../slurm/database.sql
  put /etc/slurm/slurmdbd.conf 600 slurm <../slurm/slurmdbd.conf
  run_service slurmdbd "$ROOT/etc/slurm/slurmdbd.conf" "$ROOT/etc/munge/munge.key"
}

# slurmctld must have registered the cluster, which takes it a moment.
add_accounts() {
  for _ in {1..12}; do
    bash ../slurm/accounts.sh && return
    sleep 5
  done
  fail "slurmdbd did not take the accounts"
}

install_slurm
start_munge
files=("$ROOT/etc/munge/munge.key")
for file in ../slurm/*.conf; do
  name=${file##*/}
  [[ $name != slurmdbd.conf ]] || continue
  # Keeps one copy of what was there before this cluster.
  if [[ -e $ROOT/etc/slurm/$name && ! -e $ROOT/var/lib/railyard/$daemon ]]; then
    cmp -s "$file" "$ROOT/etc/slurm/$name" || [[ -e $ROOT/etc/slurm/$name.before ]] ||
      cp "$ROOT/etc/slurm/$name" "$ROOT/etc/slurm/$name.before"
  fi
  put "/etc/slurm/$name" 644 <"$file"
  files+=("$file")
done
put /etc/slurm/health.sh 755 <../slurm/health.sh
accounting=no
if [[ $role == controller ]] && grep -q '^AccountingStorageType=.*slurmdbd' ../slurm/slurm.conf; then
  accounting=yes
  start_accounting
fi
run_service $daemon "${files[@]}"
[[ $accounting == no ]] || add_accounts
