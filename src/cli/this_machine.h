// The clock and the name of the machine that a command runs on.
#pragma once

#include <string>

#include "base/units.h"

namespace railyard {

// The time since 1970.
Seconds wall_clock();

// With its domain, if it was given one.
std::string this_host_name();

}  // namespace railyard
