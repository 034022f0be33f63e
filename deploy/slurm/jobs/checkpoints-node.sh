#!/usr/bin/env bash
# Usage: checkpoints-node.sh prepare|watch|drain|clean, or verify PATH
# One node's part of checkpoints.sh. Each start of the job saves to a folder of its own, and names
# itself to railyard, so that the shards of two starts can never be taken for one checkpoint.
set -euo pipefail
shopt -s nullglob
# shellcheck source=/dev/null
source ./job.env
starts=$SCRATCH_PATH/checkpoints-$SLURM_JOB_ID
own=$starts/${SLURM_RESTART_COUNT:-0}

# sync_start FOLDER [OPTION...]. A folder without a checkpoint is no failure.
sync_start() {
  railyard checkpoint sync "$1" "$CHECKPOINTS" --attempt "$SLURM_JOB_ID.${1##*/}" \
    --nodes "$SLURM_JOB_NUM_NODES" "${@:2}" || (($? == 5))
}

case $1 in
  prepare)
    railyard --version >/dev/null
    # An earlier start may have been cut off before its last save was copied. Its folder stays if
    # a save could not be copied, or if something else is in its place on the shared file system.
    for earlier in "$starts"/*; do
      [[ $earlier != "$own" ]] || continue
      result=$(sync_start "$earlier" --quick --json) || continue
      [[ $result == *'"code": "checkpoint-kept"'* ]] || rm -rf "$earlier"
    done
    mkdir -p "$own"
    ;;
  verify)
    found=$(railyard checkpoint latest "$CHECKPOINTS" --share "$SLURM_NODEID/$SLURM_JOB_NUM_NODES")
    [[ $found == "$2" ]]
    ;;
  watch) until sync_start "$own" --watch --prune-source; do sleep 10; done ;;
  drain) sync_start "$own" --strict ;;
  clean) rm -rf "$starts" ;;
esac
