#!/usr/bin/env bash
# Usage: checkpoints.sh node|controller
# On the host that keeps the shared folder in view, starts the services that report the newest
# checkpoint's age and, on OCI, copy checkpoints to the cluster's bucket. Jobs cannot do that, since
# only root and the group sudo may use the instance's identity.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=deploy/node/common.sh
source common.sh
# shellcheck source=/dev/null
source ../slurm/job.env
RCLONE_RELEASE=v1.73.3

# Debian's and Ubuntu's build has no backend for OCI.
install_rclone() {
  ! has rclone || [[ $(rclone help backends) != *oracleobjectstorage* ]] || return 0
  install_download \
    "https://downloads.rclone.org/$RCLONE_RELEASE/rclone-$RCLONE_RELEASE-linux-$(dpkg --print-architecture).deb"
  changed "installed rclone $RCLONE_RELEASE"
}

add_bucket() {
  install_rclone
  put /etc/railyard/rclone.conf 644 <<END
[bucket]
type = oracleobjectstorage
provider = instance_principal_auth
namespace = $BUCKET_NAMESPACE
compartment = $BUCKET_COMPARTMENT
region = $BUCKET_REGION
no_check_bucket = true
END
  bucket=bucket:$BUCKET_NAME/checkpoints
}

keeper=controller
[[ $NEEDS_SHARED == yes ]] || keeper=node
[[ $1 == "$keeper" && -n $CHECKPOINTS ]] || exit 0
has railyard || exit 0

bucket='' tasks=(report)
[[ -z ${BUCKET_NAME:-} ]] || add_bucket
# With an archive of its own, the job does the copying.
[[ -z $bucket || -n $ARCHIVE_REMOTE ]] || ((KEEP_ARCHIVED == 0)) || tasks+=(archive prune)
put /etc/railyard/checkpoints.env 644 < <(
  ARCHIVE_REMOTE=$bucket
  declare -p CHECKPOINTS ARCHIVE_REMOTE ARCHIVE_EVERY ARCHIVE_BANDWIDTH KEEP_ARCHIVED
)
put /etc/railyard/keep-checkpoints.sh 755 <keep-checkpoints.sh
put /etc/systemd/system/railyard-checkpoints@.service 644 <railyard-checkpoints.service
install_packages prometheus-node-exporter
for task in "${tasks[@]}"; do
  run_service "railyard-checkpoints@$task" "$ROOT/etc/railyard/checkpoints.env" keep-checkpoints.sh \
    railyard-checkpoints.service
done
for task in archive prune; do
  if [[ ${tasks[*]} != *$task* && -e $ROOT/var/lib/railyard/railyard-checkpoints@$task ]]; then
    systemctl disable --now "railyard-checkpoints@$task"
    rm "$ROOT/var/lib/railyard/railyard-checkpoints@$task"
    changed "stopped railyard-checkpoints@$task"
  fi
done
