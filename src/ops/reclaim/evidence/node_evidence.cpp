#include "ops/reclaim/evidence/node_evidence.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "design/metric_names.h"
#include "ops/agent/agent_identity.h"

namespace railyard {
namespace {

constexpr size_t kMostNamed = 5;

struct Objection {
  std::string code;
  std::string words;  // follow "3 nodes"
  std::string remedy{};

  auto operator<=>(const Objection&) const = default;
};

bool is_at_work(const NodeIdleness& node) {
  return node.state == kBusyState || node.state == kHungState;
}

std::optional<Objection> objection_to(const NodeIdleness& node, const IdlenessNeeded& needed) {
  const std::string look = "run `systemctl status railyard-agent` there";
  if (node.conflicting) {
    return Objection{"node-unreadable", "reported twice",
                     "if Prometheus holds several clusters, choose one with `--match`"};
  }
  if (node.state.empty()) return Objection{"node-silent", "gave no report", look};
  if (!node.cluster.empty() && node.cluster != needed.cluster) {
    return Objection{
        "wrong-agent", fmt::format("reported being of the cluster `{}`", abbreviate(node.cluster)),
        "run this on the design's own controller, or choose its series with `--match`"};
  }
  if (is_at_work(node) || node.state == kFaultyState) {
    return Objection{"node-" + node.state, "reported being " + node.state};
  }
  if (node.state != kIdleState || !node.idle || !node.sampled || !node.gpus) {
    return Objection{"node-unreadable", "gave no reading that shows idleness", look};
  }
  if (*node.gpus < needed.gpus) {
    return Objection{"node-unreadable", "reported fewer than " + counted(needed.gpus, "GPU"), look};
  }
  if (*node.sampled < needed.sampled_since) {
    return Objection{"node-stale", "gave only an old reading", look};
  }
  if (*node.idle < needed.idle) {
    return Objection{"node-idle-too-briefly",
                     "reported less than " + format_duration(needed.idle) + " of idleness"};
  }
  return std::nullopt;
}

Finding summarise(const Objection& objection, std::vector<std::string> nodes) {
  const auto count = std::ssize(nodes);
  if (nodes.size() > kMostNamed) {
    nodes.resize(kMostNamed);
    nodes.push_back(format_integer(count - std::ssize(nodes)) + " more");
  }
  return reason_to_keep(objection.code,
                        fmt::format("{} {}: {}", counted(count, "node"), objection.words,
                                    list_in_words(nodes, "and")),
                        objection.remedy);
}

}  // namespace

void NodeIdleness::note(std::string_view metric, const Labels& label, double value, Seconds asked) {
  const auto once = [&](auto& figure, auto reading) {
    conflicting = conflicting || figure.has_value();
    if (std::isfinite(value) && value >= 0) figure = reading;
  };
  if (metric == kNodeStateMetric && value == 1) {
    conflicting = conflicting || !state.empty();
    state = label(kNodeStateLabel);
  } else if (metric == kAgentInfoMetric) {
    own_name = label(kNodeNameLabel);
    cluster = label(kClusterNameLabel);
  } else if (metric == kNodeIdleMetric) {
    once(idle, value * kSecond);
  } else if (metric == kNodeGpusMetric) {
    once(gpus, value);
  } else if (metric == kGpuSampleAgeMetric) {
    once(sampled, asked - value * kSecond);
  }
}

NodeVerdict judge_nodes(const std::vector<std::string>& nodes, const NodeSurvey& survey,
                        const IdlenessNeeded& needed) {
  NodeVerdict verdict;
  std::map<Objection, std::vector<std::string>> objections;
  const NodeIdleness nothing;
  std::set<std::string> heard;
  for (const std::string& name : nodes) {
    const auto found = survey.find(name);
    const NodeIdleness& node = found == survey.end() ? nothing : found->second;
    std::optional<Objection> objection = objection_to(node, needed);
    if (!node.own_name.empty() && !heard.insert(node.own_name).second && !objection) {
      objection = Objection{"wrong-agent", "answered under another node's name",
                            "check that each name leads to its own node, and the agents' `--node`"};
    }
    if (objection) {
      objections[*objection].push_back(
          node.silence.empty() ? name : fmt::format("{} ({})", name, node.silence));
    } else if (verdict.idle_nodes++ == 0 || *node.sampled < verdict.oldest_sample) {
      verdict.oldest_sample = *node.sampled;
    }
  }
  // The cluster may have grown since it was designed.
  const std::set<std::string> designed(nodes.begin(), nodes.end());
  for (const auto& [name, node] : survey) {
    if (designed.contains(name) || !is_at_work(node)) continue;
    objections[{"node-not-designed", "that the design lacks reported work",
                "plan again, or choose this cluster's series with `--match`"}]
        .push_back(abbreviate(name));
  }
  for (auto& [objection, names] : objections) {
    verdict.obstacles.push_back(summarise(objection, std::move(names)));
  }
  return verdict;
}

}  // namespace railyard
