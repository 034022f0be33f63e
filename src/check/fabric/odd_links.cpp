#include "check/fabric/odd_links.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/format.h"
#include "check/fabric/fault_list.h"

namespace railyard {
namespace {

constexpr int kLeastPeers = 3;
constexpr IbSpeed kBareMinimum = IbSpeed::kSdr;  // what a link falls back to

class LinkJudge {
 public:
  explicit LinkJudge(const FoundFabric& shape)
      : shape_(shape), links_(shape.dump.links), fastest_(shape.dump.nodes.size()) {
    for (const IbLink& link : links_) {
      if (is_internal(link)) continue;
      active_ += static_cast<int>(link.active);
      between_switches_ += static_cast<int>(joins_switches(link));
      sideways_ += static_cast<int>(is_sideways(link));
      if (!link.rate.stated()) continue;
      ++peers_[peers_of(link)][link.rate];
      for (const int node : {link.a.node, link.b.node})
        fastest_[node] = std::max(fastest_[node], link.rate.speed);
    }
  }

  Findings judge() && {
    for (const IbLink& link : links_) {
      if (is_internal(link)) continue;
      if (link.a.node == link.b.node) {
        add(link, "looped-link", "joins a switch to itself",
            "remove the cable, unless it is for a test");
        continue;
      }
      // In a torus or a dragonfly most links are so.
      if (is_sideways(link) && shape_.tiers > 1 && 10 * sideways_ < between_switches_) {
        add(link, "sideways-link", "joins two switches of one tier",
            "move it to a switch above; it can make the subnet manager give up fat-tree routing");
      }
      if (!link.active) {
        add(link, "link-inactive", "is up, but not active", kInactiveLinkRemedy,
            active_ == 0 ? 2 : kFaultsOfOneKind);
      }
      if (link.rate.stated()) judge_rate(link);
    }
    return std::move(faults_).findings();
  }

 private:
  const IbNode& node(const IbPort& port) const { return shape_.dump.nodes[port.node]; }
  bool is_switch(const IbPort& port) const { return node(port).kind == IbKind::kSwitch; }
  bool joins_switches(const IbLink& link) const { return is_switch(link.a) && is_switch(link.b); }
  int tier(const IbPort& port) const { return shape_.switches[shape_.switch_of[port.node]].tier; }

  bool is_internal(const IbLink& link) const {
    return node(link.a).kind == IbKind::kAggregator || node(link.b).kind == IbKind::kAggregator;
  }

  bool is_sideways(const IbLink& link) const {
    return joins_switches(link) && link.a.node != link.b.node && tier(link.a) == tier(link.b);
  }

  // Links between the same tiers and models, or to one model of adapter in one series of hosts.
  std::string peers_of(const IbLink& link) const {
    if (joins_switches(link)) {
      const auto [low, high] = std::minmax({std::pair(tier(link.a), node(link.a).model),
                                            std::pair(tier(link.b), node(link.b).model)});
      return fmt::format("{} {} {} {}", low.first, low.second, high.first, high.second);
    }
    const IbNode& adapter = node(is_switch(link.a) ? link.b : link.a);
    return fmt::format("{} {}", adapter.model, label_family(adapter.description));
  }

  void judge_rate(const IbLink& link) {
    const std::map<IbRate, int>& rates = peers_.at(peers_of(link));
    const auto& [usual, count] = commonest(rates);
    const bool is_known = count >= kLeastPeers;
    const bool is_less = is_known && link.rate.total() < usual.total();
    // No link is faster than the switches at its ends have shown that they can be.
    IbSpeed possible = IbSpeed::kXdr;
    for (const IbPort& end : {link.a, link.b}) {
      if (is_switch(end)) possible = std::min(possible, fastest_[end.node]);
    }
    const std::string runs = "runs at " + link.rate.words();
    const std::string beside = is_less ? runs + ", and its peers at " + usual.words() : runs;
    if (is_known ? is_less && link.rate.lanes < usual.lanes : link.rate.lanes == 1) {
      add(link, "link-width", beside, kNarrowLinkRemedy);
    } else if (is_known && link.rate.speed < usual.speed && usual.speed <= possible) {
      add(link, "link-speed", beside, kSlowLinkRemedy);
    } else if (link.could_be_faster ||
               (link.rate.speed == kBareMinimum && possible >= IbSpeed::kFdr10)) {
      add(link, link.rate.lanes < 4 ? "link-width" : "link-speed",
          runs + ", below what its ends can do", kSlowLinkRemedy);
    }
  }

  void add(const IbLink& link, const char* code, const std::string& trouble, const char* remedy,
           int least_of_fabric = 0) {
    const auto [low, high] =
        is_switch(link.b) ? std::pair(link.a, link.b) : std::pair(link.b, link.a);
    std::vector<Likeness> likenesses;
    if (least_of_fabric > 0) likenesses.push_back({"links", least_of_fabric});
    for (const IbPort& end : {low, high}) {
      if (!is_switch(end) || low.node == high.node) continue;
      likenesses.push_back(
          {fmt::format("links of `{}`", shape_.switches[shape_.switch_of[end.node]].name),
           kFaultsOfOneSwitch});
    }
    faults_.add({{.severity = Severity::kWarning,
                  .code = code,
                  .subject = shape_.subject(low),
                  .message = fmt::format("the link between {} and {} {}", shape_.words(low),
                                         shape_.words(high), trouble),
                  .remedy = remedy,
                  .location = shape_.location(link)}},
                std::move(likenesses));
  }

  const FoundFabric& shape_;
  const std::vector<IbLink>& links_;
  std::vector<IbSpeed> fastest_;  // of each node's links
  std::map<std::string, std::map<IbRate, int>> peers_;
  int active_ = 0;
  int between_switches_ = 0;
  int sideways_ = 0;
  FaultList faults_;
};

}  // namespace

Findings odd_links(const FoundFabric& shape) { return LinkJudge(shape).judge(); }

Findings unanswered_nodes(const FabricDump& dump) {
  if (dump.unanswered.empty()) return {};
  return {{.severity = Severity::kWarning,
           .code = "no-answer",
           .subject = dump.source->name,
           .message = fmt::format("{} got no answer, so the dump may lack devices that are cabled",
                                  counted(std::ssize(dump.unanswered), "query", "queries")),
           .remedy = "the warning's path lists the ports on the way; restart the device at its end",
           .location = {dump.source, dump.unanswered.front()}}};
}

}  // namespace railyard
