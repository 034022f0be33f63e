// Runs a spec on a cluster that is paid for, as `plan` would, and keeps only the result.
#pragma once

#include <optional>

#include "design/spec/resolved_spec.h"
#include "planner/search/monitor.h"

namespace railyard {

struct Trial {
  int working_nodes = 0;  // the others stand by as spares
  Seconds median{};
  Seconds at_confidence{};
  Usd purchase{};  // of the whole cluster, were it not paid for
};

// The spec with one server, and its size in nodes. Nothing if the catalog has no such cluster.
std::optional<ResolvedSpec> with_one_server(const ResolvedSpec& spec);

// Each of these takes a spec that `with_one_server` gave.
ResolvedSpec with_working_nodes(ResolvedSpec spec, int working_nodes);
// Nothing if no layout fits, or if the run breaks a limit other than the deadline.
std::optional<Trial> fastest_run(const ResolvedSpec& spec, Monitor& monitor);

}  // namespace railyard
