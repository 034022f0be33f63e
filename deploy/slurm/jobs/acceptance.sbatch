#!/bin/bash
# Usage, from this folder on the shared file system: sbatch acceptance.sbatch
# Tests every node and gathers what `railyard verify` reads into acceptance-JOB/. A step that fails
# or lacks its tool is listed in steps.tsv there, and the job goes on. acceptance.env has the values.
set -uo pipefail
[[ -f job.env ]] || { echo "submit this from its own folder, or give sbatch --chdir" >&2 && exit 2; }
export RESULTS=$PWD/acceptance-$SLURM_JOB_ID
mkdir -p "$RESULTS"/{nodes,fabric,collectives,storage} || exit 2
# shellcheck source-path=SCRIPTDIR
source ./acceptance.sh
# shellcheck source=/dev/null
source ./nccl.env
mapfile -t hosts < <(scontrol show hostnames "$SLURM_JOB_NODELIST")

say() { echo "$(date -u +%FT%TZ) $*"; }

# A node that goes down leaves the job, and later steps go on without it.
drop_lost_nodes() {
  local left host
  left=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%N) && [[ -n $left ]] || return
  left=$(scontrol show hostnames "$left") || return
  while read -r host; do
    note "nodes/$host" "went down"
  done < <(printf '%s\n' "${hosts[@]}" | grep -vxFf <(echo "$left"))
  mapfile -t hosts <<<"$left"
}

# on_every_node TASK [SECONDS]
# Its tools have limits of their own; this one is for a node that hangs. Without --overlap, it would
# wait for an earlier step that a lost node never finished.
on_every_node() {
  say "every node: $1"
  drop_lost_nodes
  timeout --kill-after=60 $((6 * STEP_LIMIT_S + ${2:-0})) srun "--nodes=${#hosts[@]}" \
    "--ntasks=${#hosts[@]}" --ntasks-per-node=1 --cpu-bind=none --overlap --no-kill \
    --kill-on-bad-exit=0 --wait=0 bash ./acceptance-node.sh "$1" ||
    note "$1" "did not finish on every node"
  drop_lost_nodes
}

# Each plane, or each rail of a rail-only fabric, is a subnet of its own.
dump_fabric() {
  local index suffix tool
  for index in "${!FABRIC_ADAPTERS[@]}"; do
    suffix=
    ((index == 0)) || suffix=-$((index + 1))
    for tool in ibnetdiscover iblinkinfo ibqueryerrors; do
      record_as_root "fabric/$tool$suffix.txt" "$STEP_LIMIT_S" "$tool" -C "${FABRIC_ADAPTERS[index]}"
    done
  done
}

# collective NAME COLLECTIVE BYTES HOST...
collective() {
  local file=collectives/$1-$2.log tool=$2_perf bytes=$3
  shift 3
  if ! command -v "$tool" >/dev/null; then
    note "$file" "missing $tool"
    return
  fi
  local where=("--nodes=$#")
  # An argument holds only 128 kB.
  where+=("--nodelist=$(scontrol show hostlist <(printf '%s\n' "$@"))")
  record "$file" "$STEP_LIMIT_S" srun "${where[@]}" "--ntasks=$(($# * GPUS_PER_NODE))" \
    "--ntasks-per-node=$GPUS_PER_NODE" "--mpi=$MPI" --cpu-bind=none --overlap \
    --kill-on-bad-exit=1 "$tool" -b "$bytes" -e "$bytes" -f 2 -g 1
}

# both NAME BYTES HOST...: the two collectives for which the design has floors.
both() {
  collective "$1" all_reduce "${@:2}"
  collective "$1" all_gather "${@:2}"
}

in_background() {
  while (($(jobs -pr | wc -l) >= TESTS_AT_ONCE)); do wait -n; done
  "$@" &
}

# pairs ROUND HOST...
# Neighbours in a ring, so that a slow node shows in two pairs. No node is twice in one round.
pairs() {
  local round=$1 ring=("${@:2}") count=$(($# - 1)) first last a b
  last=$((count > 2 ? count - 1 : count - 2))
  for ((first = 0; first <= last; first++)); do
    (((count % 2 && first == count - 1 ? 2 : first % 2) == round)) || continue
    a=${ring[first]} b=${ring[(first + 1) % count]}
    in_background both "pair-$a-$b" "$PAIR_BYTES" "$a" "$b"
  done
}

collectives() {
  local host round group ring
  say "collectives"
  if ((NODE_BYTES)); then
    for host in "${hosts[@]}"; do
      in_background both "node-$host" "$NODE_BYTES" "$host"
    done
    wait
  fi
  ((${#PAIR_GROUPS[@]})) || PAIR_GROUPS=("$SLURM_JOB_NODELIST")
  for ((round = 0; PAIR_BYTES && round < 3; round++)); do
    for group in "${PAIR_GROUPS[@]}"; do
      mapfile -t ring < <(scontrol show hostnames "$group" |
        grep -xFf <(printf '%s\n' "${hosts[@]}"))
      pairs "$round" "${ring[@]}"
    done
    wait
  done
  drop_lost_nodes
  ((CLUSTER_BYTES && ${#hosts[@]} > 1)) || return
  both cluster "$CLUSTER_BYTES" "${hosts[@]:0:CLUSTER_NODES}"
}

# The files are written whole first, so that the timed passes start together and read no holes.
file_system() {
  [[ -n $SHARED_PATH ]] || return
  if ! SHARED_FOLDER=$(mktemp -d "$SHARED_PATH/acceptance.XXXXXX"); then
    note storage "cannot write in the folder to be tested"
    return
  fi
  export SHARED_FOLDER
  trap 'rm -rf "$SHARED_FOLDER"' EXIT
  on_every_node fill
  on_every_node write
  on_every_node read
  rm -rf "$SHARED_FOLDER"
}

# A step that was repeated counts as it last ended.
summarise() {
  cat "$RESULTS"/logs/*/steps.tsv |
    awk -F '\t' '{ last[$1] = $0 } END { for (file in last) print last[file] }' |
    sort >"$RESULTS/steps.tsv"
}

on_every_node describe
dump_fabric
collectives
on_every_node drives
file_system
summarise
if ((BURN_IN_S > 0)); then
  on_every_node burn_in $((BURN_IN_S + DIAGNOSIS_LIMIT_S))
  # Again, for the errors that the load has brought out.
  on_every_node describe
  dump_fabric
  summarise
fi

say "done; next: railyard verify DESIGN $RESULTS --require all"
if grep -v $'\tok$' "$RESULTS/steps.tsv"; then
  say "the steps above did not succeed; logs/ has what their tools said"
  exit 1
fi
