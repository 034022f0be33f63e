// `simulate step`: one training step, with all its traffic at once, on the fabric as it is routed.
#pragma once

#include <functional>
#include <vector>

#include "sim/fabric/scenario.h"
#include "sim/step/step_graph.h"

namespace railyard {

// Forward and backward passes; about a minute and 2 GB.
inline constexpr double kMostPasses = 8e6;

struct StepSubject {
  const Job& job;
  const Layout& layout;
  const Platform& platform;
  const Networks& networks;
  const Calibration& calibration;
};

struct StepWhatIf {
  Scenario scenario{};
  std::map<int, double> gpu_speeds{};  // by rank
  // For this share of the ports, another job's flow crosses the spines at line rate.
  double background_load = 0;
  // A checkpoint drains over the compute fabric at this rate, for the whole step.
  BytesPerSecond checkpoint_rate{};
  std::function<void(double)> progress{};
};

struct TimedSlice {
  Slice slice;
  Seconds begin;
  Seconds end;
};

struct StepReplay {
  Seconds time;
  RoutingOptions routing;
  int64_t tasks = 0;
  std::vector<HotLink> hottest;
  std::vector<TimedSlice> slices;  // of the first lane, and of any with a slow GPU
};

// Fails with the code `partitioned` if some of the job's ranks cannot reach others.
Result<StepReplay> replay_step(const StepSubject& subject, const StepWhatIf& what_if = {});

}  // namespace railyard
