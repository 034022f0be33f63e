// `railyard fabric`: the switches and cables of a compute fabric.
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flag_reader.h"
#include "cli/views/networks_view.h"
#include "cluster/fabric/fabric_counts.h"

namespace railyard {
namespace {

Result<ClosRequest> read_request(const Arguments& arguments) {
  ClosRequest request;
  FabricShape& shape = request.shape;
  FlagReader flags(arguments);
  const auto read_ratio = [&](const char* flag, double& member) {
    Ratio ratio;
    flags.read(flag, ratio, {.min = 1, .max = kMostOversubscription});
    member = ratio.value;
  };
  flags.read("--nodes", request.nodes, {.min = 1, .max = kMostFabricNodes});
  flags.read("--rails", request.adapters, {.min = 1, .max = kMostRails});
  flags.read("--switch-ports", request.switch_ports, {.min = 2, .max = kMostSwitchPorts});
  read_ratio("--oversubscription", shape.oversubscription);
  read_ratio("--spine-oversubscription", shape.spine_oversubscription);
  flags.read("--extra-links", shape.extra_links, {.min = 0, .max = kMostFabricNodes});
  flags.read("--topology", shape.topology);
  flags.read("--planes", shape.planes, {.min = 1, .max = kMostPlanes});
  flags.read("--spine-ports", request.spine_ports, {.min = 2, .max = kMostSwitchPorts});
  flags.read("--breakout", request.breakout, {.min = 1, .max = kMostBreakout});
  flags.read("--unit-nodes", shape.unit_nodes, {.min = 1, .max = kMostSwitchPorts});
  flags.read("--parallel-links", shape.parallel_links, {.min = 1, .max = kMostSwitchPorts});
  flags.read("--grow-to", shape.grow_to, {.min = 1, .max = kMostFabricNodes});
  flags.read("--last-unit", shape.last_unit);
  if (shape.grow_to > 0 && shape.grow_to < request.nodes) {
    flags.misused("--grow-to", "`--grow-to` is below `--nodes`",
                  "give the nodes that the cluster will have in the end, not those that are added");
  }
  if (!flags.errors.empty()) return fail(std::move(flags.errors));
  return request;
}

// A spec's key, such as `cluster.fabric.grow_to`, has a flag of the same name.
std::string flag_for(const std::string& key) {
  return "--" + replace_all(key.substr(key.rfind('.') + 1), "_", "-");
}

Outcome run_fabric(const Arguments& arguments) {
  const Result<ClosRequest> request = read_request(arguments);
  if (!request) return failure(request.error());
  Result<Network> network = size_with_split_ports(*request);
  if (!network) {
    for (Finding& finding : network.error()) finding.subject = flag_for(finding.subject);
    return {.code = ExitCode::kInfeasible, .findings = std::move(network.error())};
  }
  return {.text = fabric_view(*network), .json = fabric_counts(*network)};
}

}  // namespace

Command fabric_command() {
  return {
      .name = "fabric",
      .summary = "Count the switches and cables of a compute fabric",
      .example =
          "railyard fabric --nodes 128 --rails 8 --switch-ports 64\n"
          "railyard fabric --nodes 1024 --rails 8 --switch-ports 64 --planes 2",
      .options =
          {{"--nodes", "N", "nodes to join", true},
           {"--rails", "N", "compute adapters in each node", true},
           {"--switch-ports", "N", "ports of a switch, before planes or a breakout split them",
            true},
           {"--oversubscription", "RATIO",
            "the most that a leaf's downlinks may exceed its uplinks, as 2 or 2:1 (default 1)"},
           {"--spine-oversubscription", "RATIO",
            "the most that a spine's downlinks may exceed its uplinks, in three tiers (default 1)"},
           {"--extra-links", "N",
            "leaf ports for other devices, such as fabric managers (default 0)"},
           {"--topology", "NAME",
            "how nodes meet the leaves: rail-optimised, top-of-rack or rail-only (default "
            "rail-optimised)"},
           {"--planes", "N",
            "separate networks, among which every port is split into slower links (default 1)"},
           {"--spine-ports", "N", "ports of a spine or core (default as many as a leaf)"},
           {"--breakout", "N", "node links that share one faster port of a leaf (default 1)"},
           {"--unit-nodes", "N", "nodes under one leaf (default as many as fit)"},
           {"--parallel-links", "N", "the most links between two switches (default any)"},
           {"--grow-to", "N", "nodes in all to leave room for, without recabling"},
           {"--last-unit", "NAME",
            "how a last unit that is not full is built: whole or trimmed (default whole)"}},
      .run = run_fabric};
}

}  // namespace railyard
