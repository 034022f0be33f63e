#include "planner/calibration/table_rows.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/format.h"
#include "workload/platform.h"

namespace railyard {
namespace {

// Kernel sockets do not reach this rate, so a faster `tcp` is one that bypasses host memory.
constexpr BytesPerSecond kFastestSockets = 400 * kGbps;

}  // namespace

void warn_once(Finding finding, Findings& warnings) {
  constexpr size_t kEnough = 100;
  if (warnings.size() >= kEnough) return;
  finding.severity = Severity::kWarning;
  if (std::ranges::count(warnings, finding.message, &Finding::message) == 0) {
    warnings.push_back(std::move(finding));
  }
}

void warn_of_unread_columns(const Findings& findings, Findings& warnings) {
  const std::set<std::string> labels{"id",          "source",  "model",
                                     "reported_as", "assumed", "busbw_gbs"};
  for (Finding finding : findings) {
    if (finding.code != "unknown-key" || labels.contains(finding.subject)) continue;
    finding.code = "unknown-column";
    finding.message = fmt::format("the column `{}` is not read", finding.subject);
    if (!finding.remedy.starts_with("did you mean")) {
      finding.remedy = "if it bears on the time, give it its name from docs/accuracy.md";
    }
    warn_once(std::move(finding), warnings);
  }
}

void read_network(Fields& f, int64_t gpus, NetworkProfile& network) {
  f.field("net_kind", network.kind);
  f.quantity_as("net_gbps_per_node", network.node_bandwidth, kGbps, {.min = 0, .max = 1e6});
  if (network.kind == NetworkKind::kTcp && network.node_bandwidth > kFastestSockets) {
    network.kind = NetworkKind::kTcpx;
  }
  if (gpus <= island_of(network)) return;
  if (network.kind == NetworkKind::kNone || network.node_bandwidth < kGbps / 1000) {
    f.reject(
        network.kind == NetworkKind::kNone ? "net_kind" : "net_gbps_per_node", "no-network",
        fmt::format("{} span several nodes, but the row gives no network", counted(gpus, "GPU")),
        "give `net_kind` and `net_gbps_per_node`");
  }
}

}  // namespace railyard
