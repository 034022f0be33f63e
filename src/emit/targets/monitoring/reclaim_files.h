// What puts `railyard reclaim` behind Alertmanager, where at first it only logs.
#pragma once

#include <string>
#include <vector>

#include "base/document/value.h"
#include "emit/target.h"

namespace railyard {

// These three do nothing for a design whose capacity is committed.
void add_reclaim_route(const Design& design, Value& alertmanager);
void add_reclaim_files(const Design& design, std::vector<EmittedFile>& files);
// A section of the README.
std::string reclaim_steps(const Design& design);

}  // namespace railyard
