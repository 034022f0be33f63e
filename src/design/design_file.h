// A design as a versioned JSON file.
#pragma once

#include "base/document/value.h"
#include "base/finding.h"
#include "base/units.h"
#include "design/design.h"

namespace railyard {

// For `read_source`.
inline constexpr Bytes kLargestDesign = 64 * kMB;

// With its `kind` and `format_version`.
Value design_to_value(const Design& design);

// Whether a document says that it is a design, and so is no spec.
bool is_design(const Value& document);

// Refuses another major version, and passes over the keys that a newer minor version added.
Result<Design> design_from_value(Value document);
Result<Design> read_design(const Source& source);

// The design as it would be read from its file. A figure that is written in another unit than it
// is held in can move in its last digit, once; from here on, it is written and read back exactly.
Result<Design> as_saved(const Design& design);

// The `findings` that `plan` gave with a design.
Findings saved_warnings(const Value& document);

}  // namespace railyard
