#include "readers/fault_log.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/document/fields.h"
#include "base/document/json.h"

namespace railyard {
namespace {

// No log opens with ten quiet years. Its days count from 1970, or as a spreadsheet's do.
constexpr double kLongestLeadInDays = 3650;

enum class EventType { kStart, kEnd };

constexpr auto names_of(EventType /*tag*/) {
  return std::to_array<Named<EventType>>(
      {{EventType::kStart, "fault_start"}, {EventType::kEnd, "fault_end"}});
}

struct FaultEvent {
  std::string node;
  double day = 0;
  EventType type = EventType::kStart;
};

void describe(Fields& f, FaultEvent& event) {
  f.field("node_id", event.node, kRequired);
  f.field("event_time", event.day, {.required = true, .min = 0, .max = 100'000});
  f.field("event_type", event.type, kRequired);
}

struct NodeState {
  int index = 0;
  int open_faults = 0;
  size_t outage = 0;
};

FaultLog pair_events(std::vector<FaultEvent> events) {
  std::ranges::sort(events, {},
                    [](const FaultEvent& e) { return std::tie(e.day, e.type, e.node); });
  if (!events.empty() && events.front().day > kLongestLeadInDays) {
    const double origin = std::floor(events.front().day);
    for (FaultEvent& event : events) event.day -= origin;
  }
  FaultLog log{.span = events.empty() ? Seconds() : events.back().day * kDay};
  std::map<std::string, NodeState> nodes;
  for (const FaultEvent& event : events) {
    const Seconds time = event.day * kDay;
    if (event.type == EventType::kStart) {
      NodeState& node =
          nodes.try_emplace(event.node, NodeState{static_cast<int>(nodes.size())}).first->second;
      ++log.faults;
      if (node.open_faults++ > 0) continue;
      node.outage = log.outages.size();
      log.outages.push_back({node.index, time, log.span - time});
      continue;
    }
    const auto known = nodes.find(event.node);
    if (known == nodes.end() || known->second.open_faults == 0) continue;
    NodeState& node = known->second;
    --node.open_faults;
    if (node.open_faults == 0)
      log.outages[node.outage].length = time - log.outages[node.outage].start;
  }
  log.failed_nodes = static_cast<int>(nodes.size());
  return log;
}

}  // namespace

Result<FaultLog> read_fault_log(const Source& source) {
  Result<FaultLog> log =
      parse_json(source)
          .and_then([](const Value& document) {
            return from_value<std::vector<FaultEvent>>(document, {}, "", UnknownKeys::kIgnore);
          })
          .map(pair_events);
  if (!log || (!log->outages.empty() && log->span > Seconds())) return log;
  return fail({.code = "empty-log",
               .subject = source->name,
               .message = "the log has no `fault_start` event, or spans no time",
               .remedy = "give a list of events with `node_id`, `event_time` and `event_type`",
               .location = {source}});
}

}  // namespace railyard
