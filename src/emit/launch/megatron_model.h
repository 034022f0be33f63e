#pragma once

#include <string>
#include <vector>

#include "emit/launch/command_line.h"
#include "workload/job.h"

namespace railyard {

// The shape, beyond `common_options`.
void add_megatron_model(CommandLine& line, const Job& job, std::vector<std::string>& notes);

}  // namespace railyard
