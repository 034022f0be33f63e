#include <algorithm>
#include <atomic>
#include <thread>

#include "base/text.h"
#include "design/metric_names.h"
#include "http/http_client.h"
#include "ops/reclaim/evidence/node_evidence.h"
#include "readers/node/prometheus.h"

namespace railyard {
namespace {

constexpr size_t kMostAtOnce = 64;
constexpr Seconds kPatience = 5 * kSecond;

NodeIdleness ask_agent(const std::string& url, Seconds asked) {
  const Result<std::string> text = fetch_http({.url = url}, {.timeout = kPatience});
  if (!text) return {.silence = replace_all(text.error().front().code, "-", " ")};
  return read_agent_page(*text, asked);
}

}  // namespace

NodeIdleness read_agent_page(std::string_view page, Seconds asked) {
  NodeIdleness node;
  for (const std::string_view line : split(page, '\n')) {
    if (!line.starts_with("railyard_")) continue;
    const Parsed<MetricSample> sample = parse_metric_sample(line);
    if (!sample) return {.state = std::string(kUnknownState)};
    node.note(
        sample->name, [&](std::string_view key) { return std::string(sample->label(key)); },
        sample->value, asked);
  }
  return node;
}

NodeSurvey ask_agents(const std::vector<std::string>& nodes, const EvidenceOptions& options,
                      const ReclaimSurroundings& around) {
  std::vector<NodeIdleness> answers(nodes.size(), {.silence = "no time left to ask"});
  // By then the first answers are too old, whatever the others say.
  const Seconds deadline = around.steady() + options.max_age;
  std::atomic<size_t> next = 0;
  const auto ask_in_turn = [&] {
    for (size_t i = next++; i < nodes.size() && around.steady() < deadline; i = next++) {
      answers[i] = ask_agent(replace_all(options.agent_url, "{node}", nodes[i]), around.steady());
    }
  };
  std::vector<std::jthread> askers(std::min(kMostAtOnce, nodes.size()));
  for (std::jthread& asker : askers) asker = std::jthread(ask_in_turn);
  askers.clear();
  NodeSurvey survey;
  for (size_t i = 0; i < nodes.size(); ++i) survey.emplace(nodes[i], std::move(answers[i]));
  return survey;
}

}  // namespace railyard
