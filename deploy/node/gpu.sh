#!/usr/bin/env bash
# Usage: gpu.sh NAME
# Installs what the node lacks of the baseline in node.env, from NVIDIA's or AMD's repository. A
# driver that is there is never replaced: that needs a drained node and a reboot.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh
# shellcheck source=deploy/node/vendors.sh
source vendors.sh

install_nvidia_driver() {
  # The pin comes first, so that all the rest is of one branch.
  from_nvidia "nvidia-driver-pinning-$DRIVER_VERSION" "linux-headers-$(uname -r)"
  case $NVLINK in
    none) from_nvidia nvidia-open ;;
    switch) from_nvidia nvidia-open nvidia-fabricmanager ;;
    switch-with-nvlsm) from_nvidia nvidia-open nvidia-fabricmanager nvlsm infiniband-diags ;;
    rack) from_nvidia nvidia-open nvidia-imex ;;
  esac
}

# IMEX lets the nodes of a rack map each other's GPU memory. Each must list the same nodes.
start_imex() {
  local peers peer deadline=$((SECONDS + ${PEER_WAIT_S:-900}))
  peers=$(awk -v name="$1" '{ for (i = 1; i <= NF; i++) if ($i == name) print }' racks.txt)
  [[ -n $peers ]] || fail "$1 is in no rack of racks.txt"
  for peer in $peers; do
    until getent hosts "$peer" >/dev/null; do
      ((SECONDS < deadline)) || { warn "$peer has no address: restart nvidia-imex when it has" && break; }
      sleep 10
    done
  done
  put /etc/nvidia-imex/nodes_config.cfg 644 <<<"${peers// /$'\n'}"
  # Images that are made for Kubernetes mask it.
  systemctl is-enabled --quiet nvidia-imex || systemctl unmask nvidia-imex
  run_service nvidia-imex "$ROOT/etc/nvidia-imex/nodes_config.cfg"
  [[ ! -e $ROOT/etc/modprobe.d/railyard.conf || -e $ROOT/dev/nvidia-caps-imex-channels/channel0 ]] ||
    warn "NVLink between nodes needs an IMEX channel, which the driver makes at the next boot"
}

set_up_nvidia() {
  local driver
  # Unless Slurm gives each job a channel, all use the first.
  if [[ $NVLINK == rack ]] && ! grep -q '^SwitchType=switch/nvidia_imex' ../slurm/slurm.conf; then
    put /etc/modprobe.d/railyard.conf 644 <<<'options nvidia NVreg_CreateImexChannel0=1'
  fi
  has nvidia-smi || install_nvidia_driver
  driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader) ||
    fail "NVIDIA's driver is installed but does not answer: reboot, and run this again"
  driver=${driver%%$'\n'*}
  at_least "$driver" "$DRIVER_VERSION" ||
    fail "the driver is $driver and the baseline $DRIVER_VERSION: upgrade it, or edit node.env"
  [[ -x $ROOT/usr/local/cuda/bin/nvcc ]] || from_nvidia "cuda-toolkit-${CUDA_VERSION/./-}"
  installed libnccl2 || from_nvidia {libnccl2,libnccl-dev}"=$NCCL_VERSION-1+cuda$CUDA_VERSION"
  has dcgmi || from_nvidia "datacenter-gpu-manager-$DCGM_VERSION-cuda${CUDA_VERSION%.*}"

  # This also makes /dev/nvidia*, which slurmd waits for.
  systemctl is-active --quiet nvidia-persistenced || systemctl start nvidia-persistenced
  case $NVLINK in
    switch*) run_service nvidia-fabricmanager ;;
    rack) start_imex "$1" ;;
  esac
  run_service nvidia-dcgm
}

set_up_amd() {
  local rocm
  if [[ ! -e $ROOT/opt/rocm/.info/version ]]; then
    add_amd_repository
    install_packages "linux-headers-$(uname -r)" amdgpu-dkms rocm
  fi
  rocm=$(<"$ROOT/opt/rocm/.info/version")
  at_least "$rocm" "$ROCM_VERSION" ||
    fail "ROCm is $rocm and the baseline $ROCM_VERSION: upgrade it, or edit node.env"
  [[ -e $ROOT/dev/kfd ]] || fail "AMD's driver is installed but not loaded: reboot, and run this again"
}

# A vendor's RDMA stack, such as DOCA, stays.
if [[ $RDMA == yes ]] && ! has ibv_devinfo; then
  install_packages rdma-core ibverbs-providers ibverbs-utils infiniband-diags
fi
if [[ $GPU_VENDOR == amd ]]; then set_up_amd; else set_up_nvidia "$1"; fi
