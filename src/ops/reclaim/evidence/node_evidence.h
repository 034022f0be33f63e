// What each node's agent says of it, and whether that proves the whole cluster idle.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "http/http_client.h"
#include "ops/reclaim/surroundings.h"

namespace railyard {

// What is absent is never taken for idleness.
struct NodeIdleness {
  std::string state{};
  std::optional<Seconds> idle{};
  std::optional<double> gpus{};
  std::optional<Seconds> sampled{};  // on the steady clock: the GPUs were read no earlier
  bool conflicting = false;          // a figure came twice
  std::string silence{};             // why nothing came
  std::string own_name{};            // the node's and the cluster's, as its agent has them
  std::string cluster{};

  using Labels = std::function<std::string(std::string_view)>;
  // Takes one of the agent's samples, which was asked for at `asked`, and passes over any other.
  void note(std::string_view metric, const Labels& label, double value, Seconds asked);
};
using NodeSurvey = std::map<std::string, NodeIdleness>;

struct EvidenceOptions {
  std::string agent_url{};   // with `{node}`
  std::string prometheus{};  // is asked in place of the agents
  std::string matchers{};    // PromQL, such as `cluster="a"`
  Seconds max_age = 2 * kMinute;
};

// Of an agent's /metrics.
NodeIdleness read_agent_page(std::string_view page, Seconds asked);
// Adds Prometheus's answer to a query for `metric`.
Result<void> note_prometheus_answer(const HttpResponse& response, std::string_view metric,
                                    Seconds asked, NodeSurvey& survey);

NodeSurvey ask_agents(const std::vector<std::string>& nodes, const EvidenceOptions& options,
                      const ReclaimSurroundings& around);
Result<NodeSurvey> ask_prometheus(const EvidenceOptions& options,
                                  const ReclaimSurroundings& around);

struct IdlenessNeeded {
  std::string cluster{};
  int gpus = 0;
  Seconds idle{};
  Seconds sampled_since{};  // on the steady clock
};

struct NodeVerdict {
  int idle_nodes = 0;
  Seconds oldest_sample{};  // of those
  Findings obstacles{};     // one for each kind, naming the first few nodes
};

NodeVerdict judge_nodes(const std::vector<std::string>& nodes, const NodeSurvey& survey,
                        const IdlenessNeeded& needed);

}  // namespace railyard
