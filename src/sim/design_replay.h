// A saved design's step under a what-if, for the command line and the server alike.
#pragma once

#include <optional>
#include <vector>

#include "base/document/value.h"
#include "design/design.h"
#include "sim/step/step_replay.h"

namespace railyard {

Platform platform_of(const Design& design);

// The error for a design of hardware alone.
Finding no_job();

struct StepStudy {
  StepReplay replay;
  std::optional<Seconds> healthy{};  // absent if the what-if changes nothing
  Seconds estimate{};
};

Result<StepStudy> study_step(const Design& design, const PlannedWork& work,
                             const StepWhatIf& what_if);

Value study_to_value(const StepStudy& study);
Value hottest_to_value(const std::vector<HotLink>& links);

}  // namespace railyard
