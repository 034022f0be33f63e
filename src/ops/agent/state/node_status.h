// All that the agent knows of its node at one moment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/document/value.h"
#include "base/finding.h"
#include "ops/agent/state/classifier.h"
#include "ops/agent/state/faults.h"
#include "ops/agent/state/idle_ledger.h"

namespace railyard {

struct SourceStatus {
  AgentSource source = AgentSource::kNvml;
  std::string trouble{};  // empty if its last reading is good and fresh
};

struct JobStatus {
  NodeJob job{};
  std::optional<JobPace> pace{};
  std::optional<Seconds> finish{};  // since 1970
  bool hung = false;
};

struct NodeStatus {
  std::string node{};
  std::string cluster{};  // empty without a design
  StateVerdict verdict{};
  Findings faults{};
  NodeReadings evidence{};
  std::optional<Seconds> sample_age{};
  int expected_gpus = 0;
  std::optional<UsdPerSecond> gpu_price{};
  std::vector<SourceStatus> sources{};  // without those that stand by
  std::vector<JobStatus> jobs{};
  std::vector<IdleAccount> idle_accounts{};
};

// For `--json` and the route /status.
Value status_to_value(const NodeStatus& status);

// In Prometheus's text format.
std::string status_to_metrics(const NodeStatus& status);

}  // namespace railyard
