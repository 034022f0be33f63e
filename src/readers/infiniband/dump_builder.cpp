#include "readers/infiniband/dump_builder.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

// Several times what the addresses of a subnet allow.
constexpr size_t kMostDumpEntries = 4'000'000;

int64_t key_of(const IbPort& port) { return int64_t{port.node} * (kMostIbPorts + 1) + port.number; }

size_t entries_of(const FabricDump& dump) {
  return dump.nodes.size() + dump.links.size() + dump.unanswered.size();
}

void fill_in(IbPort& port, const IbPort& again) {
  if (port.lid == 0) port.lid = again.lid;
  if (port.guid == 0) port.guid = again.guid;
}

void merge_listing(IbLink& link, const IbLink& again) {
  const bool from_b = key_of(again.a) == key_of(link.b);
  fill_in(link.a, from_b ? again.b : again.a);
  fill_in(link.b, from_b ? again.a : again.b);
  link.from_both_ends = link.from_both_ends || from_b;
  link.active = link.active && again.active;
  link.could_be_faster = link.could_be_faster || again.could_be_faster;
  if (!link.rate.stated() || (again.rate.stated() && again.rate.total() < link.rate.total()))
    link.rate = again.rate;
}

}  // namespace

DumpBuilder::DumpBuilder(const TextStream& text, std::string_view tool)
    : text_(text), tool_(tool), dump_{text.here().source} {}

int DumpBuilder::node_for(std::string_view key) {
  const auto [entry, is_new] = by_key_.try_emplace(std::string(key), dump_.nodes.size());
  if (is_new) dump_.nodes.emplace_back();
  return entry->second;
}

Result<void> DumpBuilder::connect(const IbLink& link) {
  const auto error = [&](std::string code, std::string message) {
    return fail({.code = std::move(code),
                 .subject = text_.name(),
                 .message = std::move(message),
                 .remedy = fmt::format("give the output of one run of `{}`, unedited", tool_),
                 .location = text_.at(link.line)});
  };

  if (std::max(link.a.number, link.b.number) > kMostIbPorts || key_of(link.a) == key_of(link.b))
    return error("bad-line", fmt::format("line {} has a port that cannot exist", link.line));
  const auto next = static_cast<int>(dump_.links.size());
  const int at_a = by_port_.try_emplace(key_of(link.a), next).first->second;
  const int at_b = by_port_.try_emplace(key_of(link.b), next).first->second;
  if (at_a != at_b) {
    return error("port-used-twice", fmt::format("lines {} and {} give one port two cables",
                                                dump_.links[std::min(at_a, at_b)].line, link.line));
  }
  if (at_a == next) {
    dump_.links.push_back(link);
  } else {
    merge_listing(dump_.links[at_a], link);
  }
  return {};
}

void DumpBuilder::note_warning(std::string_view line) {
  const auto has = [&](std::string_view words) { return line.find(words) != line.npos; };
  if (has("DR path") && (has("bad status") || has("failed")))
    dump_.unanswered.push_back(text_.line_number());
}

void DumpBuilder::expect_both_ends() {
  const auto first = std::ranges::find(dump_.links, false, &IbLink::from_both_ends);
  if (first == dump_.links.end()) return;
  dump_.incomplete.push_back(ends_early(
      text_.at(first->line), tool_,
      fmt::format("it has {} from one end only, the first on line {}",
                  counted(std::ranges::count(dump_.links, false, &IbLink::from_both_ends), "link"),
                  first->line)));
}

Result<void> DumpBuilder::check_size(size_t pending) const {
  if (earlier_entries_ + entries_of(dump_) + pending <= kMostDumpEntries) return {};
  return over_limit(text_.here(), kMostDumpEntries, "nodes and links");
}

void DumpBuilder::end_run() {
  if (dump_.nodes.empty()) return;
  for (IbNode& node : dump_.nodes) {
    if (node.kind == IbKind::kAdapter && node.description.ends_with("Aggregation Node"))
      node.kind = IbKind::kAggregator;
  }
  earlier_entries_ += entries_of(dump_);
  runs_.push_back(std::exchange(dump_, {dump_.source}));
  by_key_ = std::unordered_map<std::string, int>();
  by_port_ = std::unordered_map<int64_t, int>();
}

Result<std::vector<FabricDump>> DumpBuilder::finish() && {
  if (const Result<void> whole = text_.status(); !whole) return fail(whole.error());
  end_run();
  if (runs_.empty()) return fail(ends_early(text_.here(), tool_, "it lists no switch or adapter"));
  std::vector<FabricDump> kept;
  std::unordered_set<uint64_t> later;
  for (FabricDump& run : std::views::reverse(runs_)) {
    std::vector<uint64_t> switches;
    for (const IbNode& node : run.nodes) {
      if (node.kind == IbKind::kSwitch && node.guid != 0) switches.push_back(node.guid);
    }
    if (std::ranges::any_of(switches, [&](uint64_t guid) { return later.contains(guid); }))
      continue;
    later.insert(switches.begin(), switches.end());
    kept.push_back(std::move(run));
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace railyard
