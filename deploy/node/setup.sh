#!/usr/bin/env bash
# Usage: setup.sh node|controller NAME
# Brings an Ubuntu or Debian host to the state that the design needs. cloud-init and Ansible both
# run it, as root. It prints a `changed:` line for each change, and a second run prints none.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh
role=${1:-} name=${2:-}
[[ $role =~ ^(node|controller)$ && -n $name ]] || fail "usage: setup.sh node|controller NAME"
has apt-get || fail "these scripts need Ubuntu or Debian"

if [[ $(hostname -s) != "${name%%.*}" ]]; then
  hostnamectl set-hostname "$name"
  changed "named this host $name"
fi
if [[ $role == node ]]; then
  # Debian's installer writes such a line. Gloo would then offer its peers that address.
  [[ $(getent ahostsv4 "$name") != 127.* ]] ||
    warn "$name is a loopback address here, which other nodes cannot reach: correct /etc/hosts"
  # RDMA pins memory. slurmd's unit has the same limit.
  put /etc/security/limits.d/railyard.conf 644 <<<'* - memlock unlimited'
  ./gpu.sh "$name"
  ./scratch.sh
fi
./shared.sh "$role"
# A node that cannot be watched can still work.
[[ $role != node ]] || ./exporters.sh || warn "the exporters are not running: run $PWD/exporters.sh to see why"
./railyard.sh "$role" || warn "railyard is not set up: run $PWD/railyard.sh $role to see why"
# Late, so that a node takes jobs only when all that they need has worked.
./slurm.sh "$role"
./checkpoints.sh "$role" || warn "checkpoints are not watched: run $PWD/checkpoints.sh $role to see why"
[[ $role != controller ]] || ./prometheus.sh || warn "no alert will fire: run $PWD/prometheus.sh to see why"
