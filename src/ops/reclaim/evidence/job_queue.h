#pragma once

#include <string>
#include <string_view>

#include "base/finding.h"

namespace railyard {

// Nothing only if `squeue` ran cleanly and every job that it lists has ended.
Findings obstacles_in_queue(const std::string& squeue);
// Of what it printed: a line of `ID STATE` for each job.
Findings obstacles_in_listing(std::string_view listed);

}  // namespace railyard
