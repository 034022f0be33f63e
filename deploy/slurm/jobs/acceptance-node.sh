#!/usr/bin/env bash
# Usage: acceptance-node.sh describe|drives|fill|write|read|burn_in
# One node's part of acceptance.sbatch.
set -uo pipefail
# shellcheck source-path=SCRIPTDIR
source ./acceptance.sh
node=nodes/$SLURMD_NODENAME
mkdir -p "$RESULTS/$node"

# Direct, so that no cache answers, and never the same bytes, so that none can be deduplicated.
fio=(fio --output-format=json --eta=never --group_reporting --ioengine=libaio --direct=1 --bs=1M
  --iodepth=16 --fallocate=none --refill_buffers "--numjobs=$IO_JOBS" "--size=${IO_FILE_MIB}M"
  "--filename_format=$SLURMD_NODENAME.\$jobnum")
timed=(--time_based "--runtime=$IO_TIME_S" "--ramp_time=$((IO_TIME_S / 6))")

describe() {
  if [[ $GPU_VENDOR == amd ]]; then
    record "$node/amd-smi.json" "$STEP_LIMIT_S" amd-smi static --json
    record "$node/amd-smi-metric.json" "$STEP_LIMIT_S" amd-smi metric --json
    record "$node/amd-smi-topology.json" "$STEP_LIMIT_S" amd-smi topology --json
  else
    record "$node/nvidia-smi.xml" "$STEP_LIMIT_S" nvidia-smi -q -x
    record "$node/topo.txt" "$STEP_LIMIT_S" nvidia-smi topo -m
  fi
  # An empty log is evidence too.
  record_as_root "$node/dmesg.txt" "$STEP_LIMIT_S" dmesg && touch "$RESULTS/$node/dmesg.txt"
  [[ $NETWORK != infiniband && $NETWORK != roce ]] ||
    record "$node/ibstat.txt" "$STEP_LIMIT_S" ibstat
  [[ $NETWORK != roce ]] || record_as_root "$node/lldpctl.txt" "$STEP_LIMIT_S" lldpctl
}

# in_new_folder PARENT FILE COMMAND...
# fio would split a path at its colons, so the tools work where they are.
in_new_folder() (
  if ! folder=$(mktemp -d "$1/acceptance.XXXXXX" 2>>"$logs/folders.err"); then
    note "$2" "cannot write in the folder to be tested"
    return
  fi
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" && "${@:3}"
)

drives() {
  [[ -z $SCRATCH_PATH ]] || in_new_folder "$SCRATCH_PATH" "$node/fio.json" \
    record "$node/fio.json" "$STEP_LIMIT_S" "${fio[@]}" --name=write --rw=write \
    --name=read --stonewall --rw=read "${timed[@]}"
  [[ -n $GDS_PATH ]] || return
  record "$node/gdscheck.txt" "$STEP_LIMIT_S" "$(command -v gdscheck.py || echo gdscheck)" -p
  if ! command -v gdsio >/dev/null; then
    note "$node/gdsio.txt" "missing gdsio"
    return
  fi
  # -x 0 is GPUDirect; -I 1 writes the files, and -I 0 reads them.
  # shellcheck disable=SC2016  # for the inner shell
  in_new_folder "$GDS_PATH" "$node/gdsio.txt" record "$node/gdsio.txt" "$STEP_LIMIT_S" \
    bash -c 'gdsio "${@:2}" -I 1 && gdsio "${@:2}" -I 0 -T "$1"' gdsio "$IO_TIME_S" \
    -D . -d 0 -x 0 -i 1M -w "$IO_JOBS" -s "${IO_FILE_MIB}M"
}

# on_file_system FILE FIO-OPTION...
on_file_system() {
  cd "$SHARED_FOLDER" || {
    note "$1" "cannot reach the shared file system"
    return
  }
  record "$1" "$STEP_LIMIT_S" "${fio[@]}" "${@:2}"
}

# In rounds, since DCGM ends a run after 8 hours. The last round's report stays, so it is the one
# that failed, if any did.
burn_in() {
  local left seconds rounds=0 report=$node/dcgmi-diag.json
  if [[ $GPU_VENDOR == amd ]]; then
    note "$node/burn-in.txt" "not run: burn AMD GPUs in with the ROCm Validation Suite"
    return
  fi
  SECONDS=0
  while left=$((BURN_IN_S - SECONDS)) && ((left > 0)); do
    seconds=$((left < BURN_IN_ROUND_S ? left : BURN_IN_ROUND_S))
    record "$report" $((seconds + DIAGNOSIS_LIMIT_S)) \
      dcgmi diag --run 3 --parameters "diagnostic.test_duration=$seconds" --json || break
    if grep -qiE '"status" *: *"fail"' "$RESULTS/$report"; then
      note "$report" "a test failed"
      break
    fi
    rounds=$((rounds + 1))
  done
  printf 'wanted_s %s\nelapsed_s %s\nrounds_passed %s\n' "$BURN_IN_S" "$SECONDS" "$rounds" \
    >"$RESULTS/$node/burn-in.txt"
}

case $1 in
  describe) describe ;;
  drives) drives ;;
  fill) on_file_system "logs/$SLURMD_NODENAME/fio-fill.out" --name=fill --rw=write ;;
  write | read)
    on_file_system "storage/fio-$1-$SLURMD_NODENAME.json" "--name=$1" "--rw=$1" "${timed[@]}"
    ;;
  burn_in) burn_in ;;
esac
exit 0
