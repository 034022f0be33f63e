#!/usr/bin/env bash
# Usage: exporters.sh
# Installs what Prometheus scrapes on a node: node_exporter, and the GPU vendor's exporter.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh
# shellcheck source=deploy/node/vendors.sh
source vendors.sh

install_packages prometheus-node-exporter
put /etc/default/prometheus-node-exporter 644 <../monitoring/node-exporter.env
run_service prometheus-node-exporter ../monitoring/node-exporter.env

if [[ $GPU_VENDOR == amd ]]; then
  if ! installed amdgpu-exporter; then
    add_amd_source rocm-exporter "device-metrics-exporter/apt/$AMD_EXPORTER_VERSION"
    install_packages amdgpu-exporter
  fi
  run_service amd-metrics-exporter
elif has dcgm-exporter && ! installed datacenter-gpu-manager-exporter; then
  warn "dcgm-exporter is your own: give it ${PWD%/*}/monitoring/dcgm-counters.csv, which the alerts need"
else
  from_nvidia datacenter-gpu-manager-exporter
  put /etc/dcgm-exporter/default-counters.csv 644 <../monitoring/dcgm-counters.csv
  run_service nvidia-dcgm-exporter ../monitoring/dcgm-counters.csv
fi
