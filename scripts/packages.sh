# shellcheck shell=bash
# Sourced by the other scripts: the Debian packages that each needs, and their installation.

BUILD_PACKAGES=(g++ cmake ninja-build ccache pkg-config libcli11-dev libcpp-httplib-dev
  libexpected-dev libfmt-dev libminizip-dev libnlopt-cxx-dev libnlopt-dev libpugixml-dev libtbb-dev
  libssl-dev libxlsxwriter-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev)
# Any Node.js from 18 on will do, wherever it comes from.
command -v npm >/dev/null || BUILD_PACKAGES+=(nodejs npm)
TEST_PACKAGES=(chromium libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev python3-pytest
  dpkg-dev file locales man-db python3-cryptography python3-jsonschema python3-openpyxl
  python3-yaml rclone time zsh)
PLOT_PACKAGES=(gnuplot-nox jq)
SIMGRID_PACKAGES=(libsimgrid-dev)
SANITIZER_PACKAGES=(clang-19 libclang-rt-19-dev llvm-19)
LINT_PACKAGES=(clang-format-19 clang-tidy-19 flake8 git mypy shellcheck)
RIG_PACKAGES=(ansible ansible-lint fio frr ibsim-utils infiniband-diags iproute2 jq munge opensm
  openssl prometheus prometheus-alertmanager prometheus-node-exporter python3-openpyxl python3-yaml
  shellcheck slurm-client slurmctld slurmd slurmdbd libpmix-dev mariadb-server systemd)
# From conda-forge, where Debian has none or one too old.
RIG_PROGRAMS=(etcd kubernetes-client kubernetes-server minio-server numpy opentofu pytorch-cpu rclone
  terraform-provider-oci)
RIG_PREFIX=${XDG_CACHE_HOME:-$HOME/.cache}/railyard/rigs

# need build|test|lint|rigs|sanitizers|plot|simgrid...
need() {
  local group package wanted=() missing=() as_root=()
  for group in "$@"; do
    case $group in
      build) wanted+=("${BUILD_PACKAGES[@]}") ;;
      test) wanted+=("${TEST_PACKAGES[@]}") ;;
      sanitizers) wanted+=("${SANITIZER_PACKAGES[@]}") ;;
      plot) wanted+=("${PLOT_PACKAGES[@]}") ;;
      simgrid) wanted+=("${SIMGRID_PACKAGES[@]}") ;;
      rigs) wanted+=("${RIG_PACKAGES[@]}") ;;
      lint) wanted+=("${LINT_PACKAGES[@]}") ;;
    esac
  done
  if ! command -v apt-get >/dev/null || [[ -n ${CONDA_PREFIX:-} ]]; then
    name_missing_tools "${wanted[@]}"
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || {
      echo "error: ask an administrator to run: apt-get install ${missing[*]}" >&2
      return 1
    }
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" bash -c "$(declare -f install_stopped); install_stopped \"\$@\"" - "${missing[@]}" >&2
}

# Debian starts a daemon when it is installed, unless policy-rc.d forbids it. The rigs start their own.
install_stopped() {
  local policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy"
    chmod +x "$policy"
  fi
  DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "$@"
}

need_rig_programs() {
  need_environment "$RIG_PREFIX" "${RIG_PROGRAMS[@]}"
  # Ray needs an older Python and Protobuf than PyTorch does.
  need_environment "$RIG_PREFIX-ray" ray-core
  need_environment "$RIG_PREFIX-nvml" cuda-nvml-dev
}

# need_environment PREFIX PACKAGE...
need_environment() {
  local prefix=$1 installed=$1/.installed action=create
  shift
  [[ -f $installed && $(<"$installed") == "$*" ]] && return
  command -v micromamba >/dev/null || {
    echo "error: the rigs need micromamba, to install $* from conda-forge" >&2
    return 1
  }
  [[ -f $installed ]] && action=install
  echo "Installing $* in $prefix" >&2
  micromamba "$action" -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$installed"
}

# Without apt, only programs can be looked for; CMake names any library that is missing.
name_missing_tools() {
  local tool absent=()
  for tool in c++ cmake ninja npm; do
    command -v "$tool" >/dev/null || absent+=("$tool")
  done
  ((${#absent[@]})) || return 0
  echo "error: missing ${absent[*]}. Install your system's equivalents of: $*" >&2
  return 1
}
