// What the page draws beyond the design's own keys, so that it computes no figure of the model.
// web/src/data/views.ts has the shape. Each part is null where the design has nothing to show.
#pragma once

#include "base/document/value.h"
#include "base/finding.h"

namespace railyard {

struct Design;
struct Graph;
struct PhysicalDesign;

// Fails if the design contradicts itself.
Result<Value> views_of(const Design& design);

Value pipeline_drawing(const Design& design);
Value fabric_drawing(const Design& design, const Graph& graph);
Value racks_drawing(const PhysicalDesign& physical);

}  // namespace railyard
