// A resolved spec with another model or another number of tokens.
#pragma once

#include <optional>

#include "design/spec/resolved_spec.h"

namespace railyard {

// The spec as it would be resolved if the user changed its model or its tokens: what they left to
// the usual recipe follows. Nothing if that spec would be refused.
std::optional<ResolvedSpec> with_work(ResolvedSpec spec, const ModelChoice& model, double tokens);

// The spec's own model, in a form that needs no file.
ModelChoice own_model(const ResolvedSpec& spec);

}  // namespace railyard
