// What every framework is told, before it is put into that framework's words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "design/design.h"
#include "emit/launch/launch.h"

namespace railyard {

enum class Framework { kMegatron, kDeepSpeed, kTorchtitan, kOwnProgram };

// The job's own framework, or the nearest that we can configure.
Framework framework_of(const Job& job);

// The design does not know these. They are usual for pre-training, and are marked as placeholders.
inline constexpr double kPlaceholderRate = 3e-4;
inline constexpr double kPlaceholderDecayTo = 0.1;  // of the learning rate
inline constexpr double kPlaceholderWeightDecay = 0.1;

struct StepSchedule {
  int64_t steps = 1;
  int64_t warm_up = 0;  // a placeholder
  int64_t between_saves = 1;
  int64_t between_archives = 1;  // a multiple of `between_saves`
  int64_t between_logs = 1;
};

StepSchedule schedule_of(const Design& design);

struct PipelineChunks {
  std::vector<int> layers;  // of each of the pp x vp chunks, in the order that a sample meets them
  bool as_priced = true;    // false if the last stage took layers, so as to fill its chunks
};

// Only the first chunk and the last, which hold the embedding and the head, can have no layer.
PipelineChunks pipeline_chunks(const ModelShape& model, const Layout& layout);

// The parts of a shape that none of the frameworks' settings can describe, in words.
std::vector<std::string> unusual_parts(const ModelShape& model);

// Notes.
std::string cannot_be_told(std::string_view framework, const std::vector<std::string>& parts);
std::string moved_layers_note();

// What the rest of this folder provides. Each leaves `Launch::program` at its default.
Launch megatron_launch(const Design& design, const Deployment& deployment);
Launch deepspeed_launch(const Design& design, const Deployment& deployment);
Launch torchtitan_launch(const Design& design, const Deployment& deployment);
std::vector<Setting> megatron_environment(const Design& design);

}  // namespace railyard
