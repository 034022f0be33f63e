// What a design must hold beyond the type and range of each key. One that was edited in one place
// and not another would deploy one cluster and check another.
//
// These are matters of arithmetic alone, and not of what a catalog or a framework allows, so that a
// later release opens every design of this one.
#pragma once

#include <optional>

#include "design/design.h"

namespace railyard {

// The first number in a design's document that no cluster could have.
std::optional<Finding> absurd_figure(const Value& document);

// The first key that disagrees with the rest of the design. It has no location.
std::optional<Finding> contradiction_in(const Design& design);

}  // namespace railyard
