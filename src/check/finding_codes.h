// The codes that `--ignore` takes; docs/check has their meanings. Those of a damaged file and
// `nothing-checked` are not among them, so that no flag makes a pass of what was not read.
#pragma once

#include <string>
#include <vector>

namespace railyard {

// Of the fabric, nodes, collectives and storage, with a design or without.
std::vector<std::string> cluster_codes();
// Of bills and Slurm's accounts.
std::vector<std::string> accounting_codes();

}  // namespace railyard
