#include "design/resolve/recipe.h"

#include <algorithm>
#include <cmath>

namespace railyard {
namespace {

// Llama 2's, at every size (arXiv 2307.09288).
constexpr int kCommonSequenceLength = 4096;
constexpr int kCommonBatchTokens = 1 << 22;

// A fine-tune at a pre-training batch would be over in a handful of optimizer steps.
constexpr double kFewestSteps = 1000;
constexpr int kSmallestBatchSeqs = 8;  // one for each GPU of a node
constexpr int kLargestDefaultBatchSeqs = 1 << 20;

double default_batch_tokens(const TrainingChoices& training, const ModelPreset& recipe) {
  const double usual = 1.0 * recipe.sequence_length * recipe.global_batch_seqs;
  const double longest = std::ranges::max(training.sequence_length);
  const double most = training.tokens > 0 ? std::min(usual, training.tokens / kFewestSteps) : usual;
  if (most == usual && longest == recipe.sequence_length) return usual;
  // A power of two divides among the most numbers of GPUs.
  const double sequences = std::exp2(std::floor(std::log2(most / longest)));
  return longest * std::clamp<double>(sequences, kSmallestBatchSeqs, kLargestDefaultBatchSeqs);
}

}  // namespace

ModelPreset with_usual_recipe(const ModelShape& shape, const std::vector<ModelPreset>& presets) {
  for (ModelPreset preset : presets) {
    preset.shape.name = shape.name;
    if (preset.shape == shape) return preset;
  }
  ModelPreset common;
  common.shape = shape;
  const int positions = shape.small.learned_positions;
  common.sequence_length = positions > 0 ? positions : kCommonSequenceLength;
  common.global_batch_seqs = std::max(kCommonBatchTokens / common.sequence_length, 1);
  return common;
}

void fill_defaults(TrainingChoices& training, const ModelPreset& recipe) {
  if (training.sequence_length.empty()) training.sequence_length = {recipe.sequence_length};
  if (training.precision.empty()) training.precision = {Precision::kBf16};
  if (training.software.empty()) training.software = {std::string(kUsualSoftware)};
  if (!training.global_batch_seqs.empty() || !training.global_batch_tokens.empty()) return;
  training.global_batch_tokens = {default_batch_tokens(training, recipe)};
  if (training.sequence_length.size() == 1) {
    training.global_batch_seqs = batches_at(training, training.sequence_length.front());
    training.global_batch_tokens.clear();
  }
}

std::vector<int> batches_at(const TrainingChoices& training, int sequence_length) {
  std::vector<int> batches = training.global_batch_seqs;
  for (const double tokens : training.global_batch_tokens) {
    batches.push_back(std::max(static_cast<int>(std::lround(tokens / sequence_length)), 1));
  }
  return batches;
}

}  // namespace railyard
