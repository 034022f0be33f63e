// `railyard simulate collective`: what nccl-tests should print on a design's cluster.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/simulate/flags.h"
#include "sim/collective/collective_sweep.h"

namespace railyard {
namespace {

constexpr Bytes kFloat = 4 * kByte;
constexpr Rule kSize{.min = 4, .max = 1e13};

SweepRequest read_request(FlagReader& flags, const Design& design) {
  const Platform platform = platform_of(design);
  const bool alone = platform.network.kind == NetworkKind::kNone;
  const int most_nodes =
      alone ? std::min(island_of(platform.network) / platform.network.gpus_per_node,
                       design.cluster.nodes)
            : design.networks.compute.nodes;
  SweepRequest request{.nodes = std::min(design.cluster.nodes, most_nodes)};
  flags.read("--collective", request.operation);
  flags.read("--algorithm", request.algorithm);
  flags.read("--nodes", request.nodes, {.min = 1, .max = 1.0 * most_nodes});
  flags.quantity("--min-size", request.smallest, kInBytes, kSize);
  flags.quantity("--max-size", request.largest, kInBytes, kSize);
  if (request.largest < request.smallest)
    flags.misused("--max-size", "`--max-size` is below `--min-size`", "raise it");
  if (request.algorithm && request.operation != Operation::kAllReduce) {
    flags.misused("--algorithm", "only an all-reduce has a choice of algorithm",
                  "leave `--algorithm` out");
  }
  if (request.nodes * platform.network.gpus_per_node < 2)
    flags.misused("--nodes", "one GPU has no collective", "use more nodes");
  return request;
}

// In the columns of nccl-tests' out-of-place half.
std::string sweep_text(const CollectiveSweep& sweep, const SweepRequest& request) {
  const Operation operation = request.operation;
  const bool reduces = operation == Operation::kAllReduce || operation == Operation::kReduceScatter;
  const bool whole = operation == Operation::kAllReduce || operation == Operation::kSendReceive;
  std::string text = fmt::format(
      "# Simulated {} on {} in {}, under {}\n#\n"
      "#       size         count      type   redop    root     time   algbw   busbw  algorithm\n"
      "#        (B)    (elements)                               (us)  (GB/s)  (GB/s)\n",
      name_of(operation), counted(sweep.ranks, "GPU"), counted(request.nodes, "node"),
      routing_in_words(sweep.routing));
  BytesPerSecond mean;
  for (const SweepRow& row : sweep.rows) {
    const double us = row.time / kMicrosecond;
    text += fmt::format(
        "{:12.0f}  {:12}     float  {:>6}      -1  {:7.{}f}  {:6.2f}  {:6.2f}  {}\n",
        row.size / kByte, static_cast<int64_t>(row.size / kFloat) / (whole ? 1 : sweep.ranks),
        reduces ? "sum" : "none", us, us < 1e4 ? 1 : 0, row.algorithm_bandwidth / kGBPerSecond,
        row.bus_bandwidth / kGBPerSecond, row.algorithm ? name_of(*row.algorithm) : "-");
    mean += row.bus_bandwidth / static_cast<double>(sweep.rows.size());
  }
  text += fmt::format("# Avg bus bandwidth    : {:.4g}\n", mean / kGBPerSecond);
  if (sweep.strain < 1.01) return text;
  return text +
         fmt::format("# The link {} is the limit: it is {} times as busy as a healthy adapter\n",
                     printable(sweep.busiest_link), format_number(sweep.strain));
}

Value sweep_to_value(const CollectiveSweep& sweep, const SweepRequest& request) {
  Value rows = Value::list();
  for (const SweepRow& row : sweep.rows) {
    rows.push(Value::map({{"bytes", row.size / kByte},
                          {"time_us", row.time / kMicrosecond},
                          {"algbw_gbytes_per_s", row.algorithm_bandwidth / kGBPerSecond},
                          {"busbw_gbytes_per_s", row.bus_bandwidth / kGBPerSecond},
                          {"algorithm", to_value(row.algorithm)}}));
  }
  return Value::map(
      {{"collective", name_of(request.operation)},
       {"ranks", sweep.ranks},
       {"routing", name_of(sweep.routing.kind)},
       {"rows", std::move(rows)},
       {"busiest_link", sweep.busiest_link.empty() ? Value() : Value(sweep.busiest_link)},
       {"busiest_link_load", sweep.strain}});
}

Outcome run_collective(const Arguments& arguments) {
  Findings warnings;
  const DesignOrOutcome design = open_design(arguments.value("DESIGN").text(), warnings);
  if (!design) return design.error();
  FlagReader flags(arguments);
  const Scenario scenario = read_scenario(flags);
  const SweepRequest request = read_request(flags, *design);
  if (!flags.errors.empty()) return failure(flags.errors);
  const Platform platform = platform_of(*design);
  if (request.algorithm == Algorithm::kInNetwork && !platform.network.in_network_reduction) {
    warnings.push_back({Severity::kWarning, "no-in-network-reduction", "--algorithm",
                        "this design's switches are not known to reduce, so this is a what-if",
                        "leave `--algorithm` out for what the cluster would do"});
  }
  const Result<CollectiveSweep> sweep =
      sweep_collective(platform, design->networks, design->resolved.calibration, request, scenario);
  if (!sweep) return simulation_failure(sweep.error());
  return {.text = sweep_text(*sweep, request),
          .json = sweep_to_value(*sweep, request),
          .findings = std::move(warnings)};
}

}  // namespace

Command simulate_collective_command() {
  std::vector<Option> options{
      design_option(),
      {"--collective", "NAME",
       "the collective: all_reduce, all_gather, reduce_scatter, alltoall or sendrecv (default "
       "all_reduce)"},
      {"--algorithm", "NAME",
       "an all-reduce's algorithm: ring, tree, hierarchical or in-network (default the fastest "
       "that NCCL would try)"},
      {"--nodes", "N", "nodes that take part, from the first (default all but the spares)"},
      {"--min-size", "SIZE", "the smallest message, from which sizes double (default 1KiB)"},
      {"--max-size", "SIZE", "the largest message (default 16GiB)"}};
  std::ranges::move(scenario_options(), std::back_inserter(options));
  return {.name = "simulate collective",
          .summary = "Print what nccl-tests should measure on a design's fabric",
          .example = "railyard simulate collective design.json --collective alltoall --nodes 16",
          .options = std::move(options),
          .run = run_collective};
}

}  // namespace railyard
