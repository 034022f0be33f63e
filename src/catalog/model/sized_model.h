// A model that is known only by its size, such as `30B`.
#pragma once

#include "base/document/value.h"
#include "base/finding.h"
#include "catalog/model/model_presets.h"

namespace railyard {

// Whether `name` is a number, and so can only mean a count of parameters.
bool is_model_size(std::string_view name);

// A dense model in Llama 3's proportions, with about that many parameters. `warnings` hears what
// was assumed. `size` must pass `is_model_size`.
Result<ModelShape> sized_model(const Value& size, Findings& warnings);

// The error for a name that is no preset, no file and no size.
Finding unknown_model(std::string_view name, const std::vector<ModelPreset>& presets,
                      const Location& location);

}  // namespace railyard
