#include "cli/simulate/flags.h"

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/design_input.h"
#include "cli/views/page.h"

namespace railyard {

std::pair<Value, double> read_slowed(const std::string& flag, const Value& given,
                                     Findings& errors) {
  const std::string text = given.text();
  const size_t equals = text.rfind('=');
  Value name = Value::plain(text.substr(0, equals));
  name.set_location(given.location());
  double speed = 1;
  if (equals == std::string::npos) {
    Reading{given, flag, {}, errors}.reject(
        "usage", fmt::format("`{}` needs a speed", flag),
        fmt::format("for half speed, write `{} {}=0.5`", flag, abbreviate(text)));
    return {name, speed};
  }
  Value share = Value::plain(text.substr(equals + 1));
  share.set_location(given.location());
  read_into({share, flag, {.min = 0.001, .max = 1}, errors}, speed);
  return {name, speed};
}

std::vector<Option> fabric_options() {
  return {
      {"--routing", "NAME",
       "how a switch picks its way: dmodk, ecmp or spray (default ecmp on RoCE and TCP, dmodk on a "
       "plain tree, and otherwise spray)"},
      {"--queue-pairs", "N",
       "queue pairs among which ECMP splits a connection (default 4, and 1 on a plain tree)"},
      {"--fail", "PART", "a dead switch (spine001), port (gpu005:nic3) or cable (leaf001,spine002)",
       false, true},
      {"--slow", "PART=SHARE", "a switch, port or cable that runs at this share of its rate", false,
       true},
      {"--fail-links", "N", "dead cables between switches, drawn at random by --seed (default 0)"},
      {"--loss", "SHARE",
       "packets that are lost and sent again by go-back-N, such as 0.1% (default 0)"}};
}

std::vector<Option> scenario_options() {
  std::vector<Option> options = fabric_options();
  options.push_back({"--scatter", "", "place the job's nodes in random order"});
  options.push_back({"--no-pxn", "", "cross rails in the fabric, and not over NVLink"});
  return options;
}

Scenario read_scenario(FlagReader& flags) {
  Scenario scenario{.scattered = flags.has("--scatter"), .pxn = !flags.has("--no-pxn")};
  flags.read("--routing", scenario.routing);
  flags.read("--queue-pairs", scenario.queue_pairs, {.min = 1, .max = 128});
  flags.read("--seed", scenario.seed);
  FabricFaults& faults = scenario.faults;
  flags.read("--fail-links", faults.random_links, {.min = 0, .max = kMostNodeLinks});
  flags.read("--loss", faults.packet_loss, {.min = 0, .max = 0.5});
  for (const Value& part : flags.each("--fail"))
    faults.named.push_back({part.text(), 0, part.location()});
  for (const Value& given : flags.each("--slow")) {
    const auto [part, speed] = read_slowed("--slow", given, flags.errors);
    faults.named.push_back({part.text(), speed, given.location()});
  }
  return scenario;
}

Outcome simulation_failure(Findings errors) {
  if (errors.front().code != kPartitioned) return failure(std::move(errors));
  return {.code = ExitCode::kFault,
          .json = Value::map({{"partitioned", true}}),
          .findings = std::move(errors)};
}

Outcome simulate_job(const Arguments& arguments, JobSimulation simulate) {
  Findings warnings;
  const DesignOrOutcome design = open_design(arguments.value("DESIGN").text(), warnings);
  if (!design) return design.error();
  if (design->work) {
    Outcome outcome = simulate(arguments, *design, *design->work);
    append(outcome.findings, std::move(warnings));
    return outcome;
  }
  return {.code = ExitCode::kNothingApplies, .findings = {no_job()}};
}

std::string routing_in_words(const RoutingOptions& routing) {
  if (routing.kind == RoutingKind::kEcmp)
    return "ECMP with " + counted(routing.queue_pairs, "queue pair");
  return routing.kind == RoutingKind::kSpray ? "adaptive routing" : "destination-mod-k routing";
}

std::string hottest_table(const std::vector<HotLink>& links) {
  TextTable table("lrr");
  table.add({"Link", "Busy", "Carried"});
  for (const HotLink& link : links) {
    table.add({link.name, format_percent(link.busy), format_bytes(link.carried)});
  }
  return links.empty() ? "" : section("Hottest links", table.render());
}

}  // namespace railyard
