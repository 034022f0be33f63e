#!/usr/bin/env bash
# Usage: railyard.sh node|controller
# Installs the design, and the package ../railyard.deb if it was shipped. On a node, starts the agent.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh

# Two builds can have one version, so the file's digest says whether it is new.
install_railyard() {
  local stamp=$ROOT/var/lib/railyard/package digest
  digest=$(sha256sum <../railyard.deb)
  ! has railyard || [[ $(cat "$stamp" 2>/dev/null) != "$digest" ]] || return 0
  apt_install --reinstall --allow-downgrades "$(realpath ../railyard.deb)" ||
    fail "railyard.deb cannot be installed here: build it on this host's release and processor"
  mkdir -p "${stamp%/*}"
  echo "$digest" >"$stamp"
  changed "installed railyard.deb"
}

start_agent() {
  local unit=/etc/systemd/system/railyard-agent.service
  if ! getent passwd railyard >/dev/null; then
    useradd --system --user-group --home-dir /nonexistent --shell /usr/sbin/nologin railyard
    changed "added the user railyard"
  fi
  put /etc/railyard/agent.env 644 <<<"SITE_OPTIONS=${AGENT_SITE_OPTIONS:-}"
  put $unit 644 <../monitoring/railyard-agent.service
  run_service railyard-agent "$1" "$ROOT$unit" "$ROOT"/etc/railyard/{design.json,agent.env}
}

put /etc/railyard/design.json 644 <design.json
[[ ! -s ../railyard.deb ]] || install_railyard
if ! program=$(command -v railyard); then
  warn "railyard is not installed, so there is no agent and no health check: supply railyard.deb"
elif [[ $1 == node ]]; then
  start_agent "$program"
fi
