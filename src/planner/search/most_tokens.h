// How many tokens a budget and a deadline allow; docs/search.md has the method.
#pragma once

#include <optional>

#include "design/spec/resolved_spec.h"
#include "planner/search/monitor.h"

namespace railyard {

// The spec with the most tokens, to within 1%, for which a search has found a design. Nothing if
// there are none. The spec has a model, and a budget or a deadline.
std::optional<ResolvedSpec> with_most_tokens(const ResolvedSpec& spec, Monitor& monitor);

}  // namespace railyard
