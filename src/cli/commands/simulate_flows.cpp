// `railyard simulate flows`: a list of flows on a plain tree, or on a design's compute fabric.
#include <algorithm>

#include <fmt/core.h>

#include "base/files.h"
#include "base/format.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/progress_bar.h"
#include "cli/simulate/flags.h"
#include "cli/views/page.h"
#include "sim/flow/flow_list_replay.h"

namespace railyard {
namespace {

constexpr double kMostTreeWires = 4e6;
constexpr double kMostTreeSwitches = 4096;
constexpr size_t kHottestShown = 5;
constexpr Bytes kPayload = 4096 * kByte;

using RouterOrOutcome = tl::expected<Router, Outcome>;

Result<Router> plain_tree(FlagReader& flags, const Scenario& scenario) {
  int leaves = 1;
  LeafSpine tree{.host_rate = 400 * kGbps};
  for (const auto& [flag, member] :
       {std::pair("--leaves", &leaves), std::pair("--spines", &tree.spines),
        std::pair("--hosts-per-leaf", &tree.hosts_per_leaf)}) {
    flags.read(flag, *member, {.min = 1, .max = kMostTreeSwitches});
    if (flags.has(flag)) continue;
    flags.misused(flag, fmt::format("`{}` is missing", flag),
                  "give `--leaves`, `--hosts-per-leaf` and `--spines`, or a `--design`");
  }
  flags.quantity("--link", tree.host_rate, kInGbps, {.min = 1e-6, .max = 1e6});
  if (!flags.errors.empty()) return fail(flags.errors);
  tree.hosts = leaves * tree.hosts_per_leaf;
  tree.uplink_rate = tree.host_rate;
  if (const double wires = 1.0 * leaves * (tree.hosts_per_leaf + tree.spines);
      wires > kMostTreeWires) {
    return fail(too_large("links", wires, kMostTreeWires, "use a smaller tree"));
  }
  return with_faults(leaf_spine_graph(tree), scenario.faults, scenario.seed)
      .map([&](SwitchGraph graph) {
        return Router(std::move(graph), scenario.routing_from({RoutingKind::kDestinationModK}));
      });
}

RouterOrOutcome open_fabric(const Arguments& arguments, FlagReader& flags, Findings& warnings) {
  const Scenario scenario = read_scenario(flags);
  const std::optional<std::string> path = arguments.one("--design");
  if (!path) return plain_tree(flags, scenario).map_error(simulation_failure);
  if (std::ranges::any_of(std::array{"--leaves", "--hosts-per-leaf", "--spines", "--link"},
                          [&](const char* flag) { return flags.has(flag); })) {
    flags.misused("--design", "a design brings its own fabric",
                  "give either `--design` or the flags of a plain tree");
  }
  if (!flags.errors.empty()) return tl::unexpected(failure(flags.errors));
  return open_design(*path, warnings).and_then([&](const Design& design) {
    return router_for(design.networks, platform_of(design).network, scenario)
        .map_error(simulation_failure);
  });
}

Outcome show(const FlowListReplay& replay, const Router& router, bool as_json) {
  const std::vector<HotLink> hottest =
      hottest_links(router, replay.carried, replay.makespan, kHottestShown);
  if (!as_json) {
    return {.text =
                paragraph(fmt::format(
                    "The last of {} ends at {}, under {}. A flow takes {} on average.",
                    counted(std::ssize(replay.finishes), "flow"), format_duration(replay.makespan),
                    routing_in_words(router.options()), format_duration(replay.mean_completion))) +
                hottest_table(hottest) + "\n`--json` gives each flow's finish.\n"};
  }
  Value finishes = Value::list();
  for (const Seconds finish : replay.finishes) finishes.push(finish / kSecond);
  Outcome outcome{.json = Value::map({{"makespan_s", replay.makespan / kSecond},
                                      {"mean_completion_s", replay.mean_completion / kSecond},
                                      {"routing", name_of(router.options().kind)},
                                      {"hottest_links", hottest_to_value(hottest)}})};
  outcome.json.set("finish_s", std::move(finishes));
  return outcome;
}

Outcome run_flows(const Arguments& arguments) {
  FlagReader flags(arguments);
  ProgressBar bar("Simulating");
  FlowListOptions options{.latency = kMicrosecond,
                          .acknowledged = flags.has("--round-trip"),
                          .progress = [&](double share) { bar.update(share); }};
  double header_bytes = 0;
  flags.quantity("--latency", options.latency, kInMicroseconds, {.min = 0, .max = 1e7});
  flags.read("--header-bytes", header_bytes, {.min = 0, .max = kPayload / kByte});
  options.header_share = header_bytes * kByte / kPayload;

  Findings warnings;
  RouterOrOutcome router = open_fabric(arguments, flags, warnings);
  if (!router) return router.error();
  const Result<FlowListReplay> replay =
      read_source(arguments.value("FILE").text(), kLargestFlowList)
          .and_then(
              [&](const Source& source) { return read_flow_list(source, router->graph().ports()); })
          .and_then([&](const std::vector<FlowRequest>& flows) {
            return replay_flows(flows, *router, options);
          });
  if (!replay) return simulation_failure(replay.error());
  Outcome outcome = show(*replay, *router, arguments.has("--json"));
  outcome.findings = std::move(warnings);
  return outcome;
}

}  // namespace

Command simulate_flows_command() {
  std::vector<Option> options{
      {"FILE", "", "a CSV table with the columns src, dst, bytes and, if wanted, start_s", true},
      {"--leaves", "N", "leaves of a plain two-level tree, whose hosts are numbered from 0"},
      {"--hosts-per-leaf", "N", "hosts on each leaf of the plain tree"},
      {"--spines", "N", "spines of the plain tree, each cabled once to every leaf"},
      {"--link", "RATE", "the rate of every link of the plain tree (default 400Gb/s)"},
      {"--design", "DESIGN",
       "use this design's compute fabric in place of a plain tree; src and dst count its nodes' "
       "ports"},
      {"--latency", "TIME", "the latency of every link (default 1us)"},
      {"--header-bytes", "N", "bytes of headers on each packet of 4,096 bytes (default 0)"},
      {"--round-trip", "", "end a flow only when its last acknowledgement is back"}};
  std::ranges::move(fabric_options(), std::back_inserter(options));
  return {.name = "simulate flows",
          .summary = "Find when each of a list of flows ends, with max-min fair rates",
          .example =
              "railyard simulate flows flows.csv --leaves 32 --hosts-per-leaf 32 --spines 16 \\\n"
              "    --link 400Gb/s --latency 1us --routing ecmp",
          .options = std::move(options),
          .run = run_flows};
}

}  // namespace railyard
