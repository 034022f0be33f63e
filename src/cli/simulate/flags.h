// What the `simulate` commands share.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "cli/flag_reader.h"
#include "design/design.h"
#include "sim/design_replay.h"
#include "sim/fabric/scenario.h"

namespace railyard {

// `NAME=0.5`: the name, and a speed above 0 and up to 1.
std::pair<Value, double> read_slowed(const std::string& flag, const Value& given, Findings& errors);

// Routing and faults.
std::vector<Option> fabric_options();
// Those, and the job's placement.
std::vector<Option> scenario_options();
Scenario read_scenario(FlagReader& flags);

// A cut fabric is a fault that was found; all else is bad input.
Outcome simulation_failure(Findings errors);
// Opens `DESIGN` and simulates its job; hardware alone has none.
using JobSimulation = Outcome (*)(const Arguments&, const Design&, const PlannedWork&);
Outcome simulate_job(const Arguments& arguments, JobSimulation simulate);

// "adaptive routing", "ECMP with 4 queue pairs"
std::string routing_in_words(const RoutingOptions& routing);
std::string hottest_table(const std::vector<HotLink>& links);

}  // namespace railyard
