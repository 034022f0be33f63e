#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace railyard {

// The argument `name`, which must be among `known`.
Result<std::string> one_of(const Arguments& arguments, const std::string& name,
                           const std::vector<std::string>& known);

}  // namespace railyard
