#pragma once

#include <string>

#include "design/design.h"

namespace railyard {

struct Placement;

// An owned cluster's racks, floor, power, cooling and cables.
std::string racks_view(const Design& design, const Placement& placement);

// What is known of a provider's hall.
std::string rented_power_view(const Design& design);

}  // namespace railyard
