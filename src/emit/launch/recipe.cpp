#include "emit/launch/recipe.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "workload/stages.h"

namespace railyard {
namespace {

constexpr int64_t kLongestWarmUp = 2000;
constexpr Seconds kBetweenLogs = 10 * kSecond;

int64_t at_least_one(double count) {
  constexpr double kMost = 1e15;
  return std::llround(std::clamp(count, 1.0, kMost));
}

// The step model spares the last stage for the head's sake, at times more than its chunks allow.
bool fill_last_stage(std::vector<int>& stages, int chunks) {
  bool moved = false;
  while (stages.back() < chunks - 1) {
    --*std::max_element(stages.begin(), stages.end() - 1);
    ++stages.back();
    moved = true;
  }
  return moved;
}

}  // namespace

Framework framework_of(const Job& job) {
  if (job.measured) return Framework::kOwnProgram;
  const std::string& id = job.software.id;
  if (id == "torchtitan" || id == "fsdp") return Framework::kTorchtitan;
  return id == "deepspeed" ? Framework::kDeepSpeed : Framework::kMegatron;
}

StepSchedule schedule_of(const Design& design) {
  const PlannedWork& work = design.work.value();
  StepSchedule schedule;
  schedule.steps = at_least_one(std::ceil(work.tokens / work.job.tokens_per_step()));
  schedule.warm_up = std::min(kLongestWarmUp, schedule.steps / 100);
  schedule.between_saves =
      std::min(schedule.steps, at_least_one(work.run.checkpoint_interval / work.step.time));
  const Seconds save_period = static_cast<double>(schedule.between_saves) * work.step.time;
  schedule.between_archives =
      schedule.between_saves *
      at_least_one(design.spec.options.checkpoint.archive_every / save_period);
  schedule.between_logs = at_least_one(kBetweenLogs / work.step.time);
  return schedule;
}

PipelineChunks pipeline_chunks(const ModelShape& model, const Layout& layout) {
  const Stages priced(model, layout.pp);
  std::vector<int> stages(layout.pp);
  for (int stage = 0; stage < layout.pp; ++stage) stages[stage] = priced.at(stage).layers;
  PipelineChunks chunks{.layers = {}, .as_priced = !fill_last_stage(stages, layout.vp)};
  for (int chunk = 0; chunk < layout.vp; ++chunk) {
    for (int stage = 0; stage < layout.pp; ++stage) {
      // The chunks beside the embedding and the head are the last to get a spare layer.
      const int turn = stage == 0 ? layout.vp - 1 - chunk : chunk;
      chunks.layers.push_back(stages[stage] / layout.vp +
                              static_cast<int>(turn < stages[stage] % layout.vp));
    }
  }
  return chunks;
}

std::vector<std::string> unusual_parts(const ModelShape& model) {
  const SmallTensors& small = model.small;
  std::vector<std::string> parts;
  const auto name = [&](bool present, const char* part) {
    if (present) parts.emplace_back(part);
  };
  name(model.gated_attention, "gated attention");
  name(model.latent && model.latent->index_heads > 0, "sparse attention");
  name(model.expert_latent > 0, "latent experts");
  name(model.embedding_dim > 0, "projected embeddings");
  name(small.qk_norm == QkNorm::kAllHeads, "norms across all heads");
  name(small.post_norms, "norms after each block");
  name(small.shared_norm, "parallel attention and MLP");
  name(small.embedding_norm, "embedding norm");
  name(small.shared_expert_gate, "gate on the shared expert");
  name(small.logits_bias, "bias on the logits");
  return parts;
}

std::string cannot_be_told(std::string_view framework, const std::vector<std::string>& parts) {
  return fmt::format(
      "**This is not the whole model:** these settings cannot tell {} of its {}. Give "
      "`deploy.program` a program that builds it.",
      framework, list_in_words(parts, "or"));
}

std::string moved_layers_note() {
  return "The last pipeline stage has more layers than were priced, so that no chunk is empty. "
         "A step may take a little longer than predicted.";
}

}  // namespace railyard
