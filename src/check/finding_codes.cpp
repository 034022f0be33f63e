#include "check/finding_codes.h"

namespace railyard {

std::vector<std::string> cluster_codes() {
  return {
      // The evidence as a whole.
      "partial-evidence", "unchecked", "unknown-format", "unknown-host", "unused-file",
      // The fabric.
      "cross-rail", "extra-host", "extra-link", "extra-switch", "link-errors", "link-inactive",
      "link-speed", "link-width", "looped-link", "misplaced-cable", "misplaced-node",
      "missing-link", "missing-node", "missing-subnet", "missing-switch", "no-answer",
      "other-fabric", "other-ports", "partial-dump", "port-down", "several-roots", "sideways-link",
      "swapped-cables", "uneven-uplinks", "unnamed-adapters", "wrong-name",
      // Nodes.
      "adapter-affinity", "adapter-count", "adapters-unlisted", "burn-in-failed",
      "burn-in-incomplete", "burn-in-short", "burn-in-unproven", "burn-in-warning",
      "driver-differs", "ecc-corrected", "ecc-errors", "ecc-history", "ecc-off", "firmware-differs",
      "gpu-count", "gpu-hot", "gpu-memory", "gpu-needs-reset", "gpu-partitioned", "gpu-repeated",
      "gpu-throttled", "gpu-type", "gpu-unreachable", "gpu-was-throttled", "gpus-unlisted",
      "node-down", "nvlink-domains", "nvlink-fabric", "open-ending", "pcie-generation",
      "pcie-width", "power-limit", "row-remap-failed", "row-remap-pending", "scale-up-links",
      "step-failed", "step-skipped", "xid-application", "xid-fault", "xid-warning",
      // Collectives.
      "bandwidth-collapse", "below-floor", "below-peers", "collective-mismatch",
      "collectives-untested", "network-timeouts", "no-bandwidth-verdict", "no-footer", "one-rank",
      "other-cluster", "run-stopped", "slow-node", "tcp-fallback", "wrong-results",
      // Storage.
      "drive-throughput", "gds-throughput", "gds-unsupported", "io-failed", "slow-drives",
      "slow-storage-client", "storage-below-need", "storage-iops", "storage-overstated",
      "storage-throughput", "storage-unproven", "storage-untested"};
}

std::vector<std::string> accounting_codes() {
  return {// Bills.
          "gpu-hours-unknown", "many-names", "no-charges", "no-such-tag", "open-ending",
          "repeated-charges", "total-row", "empty-cost", "two-kinds-of-bill", "unreadable-tags",
          // Slurm.
          "allocated-over-paid", "different-periods", "node-out-of-service", "only-steps",
          "paid-without-jobs",
          // The budget and the blend.
          "bills-start-late", "credits-expire", "forecast-over-budget", "no-blend", "no-forecast",
          "outside-budget", "over-budget", "short-usage"};
}

}  // namespace railyard
