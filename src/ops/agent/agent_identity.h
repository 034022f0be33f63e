// The series by which an agent says whose it is. Every cluster has a `gpu001`, so a node's name
// does not show that `reclaim` is asking the right one. The labels are not `node` and `cluster`,
// which Prometheus gives to each target.
#pragma once

#include <string_view>

namespace railyard {

inline constexpr std::string_view kAgentInfoMetric = "railyard_agent_info";
inline constexpr std::string_view kNodeNameLabel = "node_name";
inline constexpr std::string_view kClusterNameLabel = "cluster_name";  // empty without a design

}  // namespace railyard
