#!/usr/bin/env bash
# Usage: prometheus.sh
# On the controller, runs Prometheus and Alertmanager with the files of ../monitoring, and
# `railyard reclaim` behind them where the design has it.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh
STAMPS=$ROOT/var/lib/railyard
cd ../monitoring

start_prometheus() {
  local file
  promtool check config prometheus.yml >/dev/null || fail "promtool refuses monitoring/prometheus.yml"
  for file in prometheus.yml rules.yml nodes.yml; do put "/etc/prometheus/$file" 644 <"$file"; done
  put /etc/default/prometheus 644 <prometheus.env
  run_service prometheus prometheus.yml rules.yml nodes.yml prometheus.env
}

start_alertmanager() {
  amtool check-config alertmanager.yml >/dev/null || fail "amtool refuses monitoring/alertmanager.yml"
  # A receiver's address can be a secret.
  put /etc/prometheus/alertmanager.yml 600 prometheus <alertmanager.yml
  put /etc/default/prometheus-alertmanager 644 <alertmanager.env
  run_service prometheus-alertmanager alertmanager.yml alertmanager.env
}

# Whether it may destroy the cluster is decided on this host, so no later run changes its settings
# or starts it again once it has been stopped.
start_reclaim() {
  install_packages openssl
  has rclone || install_packages rclone
  [[ -e $ROOT/etc/railyard/reclaim.env ]] || put /etc/railyard/reclaim.env 644 <reclaim.env
  put /etc/systemd/system/railyard-reclaim.service 644 <railyard-reclaim.service
  [[ ! -e $STAMPS/railyard-reclaim ]] || systemctl is-active --quiet railyard-reclaim || return 0
  run_service railyard-reclaim "$1" railyard-reclaim.service "$ROOT/etc/railyard/design.json"
}

[[ $RUN_PROMETHEUS == yes ]] || exit 0
if [[ ! -e $STAMPS/installed-prometheus ]]; then
  if has prometheus || has prometheus-alertmanager; then
    warn "Prometheus is your own, and is left alone: add the rules and targets of $PWD to it"
    exit 0
  fi
  put /var/lib/railyard/installed-prometheus 644 </dev/null
fi
install_packages prometheus prometheus-alertmanager
has promtool || install_packages promtool
start_alertmanager
start_prometheus
if [[ -e railyard-reclaim.service ]] && program=$(command -v railyard); then start_reclaim "$program"; fi
