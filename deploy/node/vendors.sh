# shellcheck shell=bash
# Sourced after common.sh: NVIDIA's and AMD's package repositories.

# shellcheck source=/dev/null
os_release() { (source "$ROOT/etc/os-release" && echo "${!1}"); }

add_nvidia_repository() {
  local system machine
  installed cuda-keyring && return
  grep -rqs 'compute/cuda/repos' "$ROOT"/etc/apt/sources.list* && return
  system=$(os_release ID)$(os_release VERSION_ID)
  machine=$(uname -m)
  install_download \
    "https://developer.download.nvidia.com/compute/cuda/repos/${system//./}/${machine/aarch64/sbsa}/cuda-keyring_1.1-1_all.deb"
  changed "added NVIDIA's repository"
}

from_nvidia() {
  add_nvidia_repository
  install_packages "$@"
}

# add_amd_source NAME PATH...
add_amd_source() {
  local key=/etc/apt/keyrings/rocm.asc path release armoured lines=()
  [[ $(os_release ID) == ubuntu ]] || fail "AMD's software is installed only on Ubuntu: install it yourself"
  release=$(os_release VERSION_CODENAME)
  if [[ ! -e $ROOT$key ]]; then
    install_packages ca-certificates curl
    armoured=$(curl -fsSL --retry 5 https://repo.radeon.com/rocm/rocm.gpg.key)
    put $key 644 <<<"$armoured"
  fi
  for path in "${@:2}"; do
    lines+=("deb [arch=amd64 signed-by=$key] https://repo.radeon.com/$path $release main")
  done
  put "/etc/apt/sources.list.d/$1.list" 644 < <(printf '%s\n' "${lines[@]}")
}

add_amd_repository() {
  grep -rqs 'repo.radeon.com' "$ROOT"/etc/apt/sources.list* && return
  add_amd_source rocm "amdgpu/$DRIVER_VERSION/ubuntu" "rocm/apt/$ROCM_VERSION"
  put /etc/apt/preferences.d/rocm 644 <<<$'Package: *\nPin: release o=repo.radeon.com\nPin-Priority: 600'
}
