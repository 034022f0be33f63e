#include "catalog/model/sized_model.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/quantities.h"
#include "base/text.h"
#include "catalog/model/parameters.h"
#include "catalog/shelf.h"

namespace railyard {
namespace {

// Below this, the vocabulary is most of the model.
constexpr double kFewestParameters = 300e6;
constexpr double kMostParameters = 2e12;

// Llama 3 (arXiv 2407.21783, Table 3), whose width is 102 to 130 times its depth. Its 1B and 3B
// tie their embeddings.
constexpr int kVocabulary = 128'256;
constexpr int kHeadDim = 128;
constexpr int kKeyHeads = 8;
constexpr double kMlpRatio = 3.5;
constexpr double kWidthPerLayer = 120;
constexpr double kLayerParametersPerSquaredWidth = 12.75;
constexpr double kTiedBelow = 4e9;

// Sizes come in units that the usual degrees of parallelism divide.
constexpr int kWidthUnit = kHeadDim * kKeyHeads;
constexpr int kDepthUnit = 4;
constexpr int kMlpUnit = 256;
// Widths round down more often than up, or a small model would be only a few layers deep.
constexpr double kWidthBias = 0.2;

int nearest_multiple(double size, int unit) {
  return unit * std::max(1, static_cast<int>(std::lround(size / unit)));
}

// The width sets the depth, and the MLP's width then takes up what rounding left over.
ModelShape shape_with(double parameters) {
  const double width = std::cbrt(parameters * kWidthPerLayer / kLayerParametersPerSquaredWidth);
  const int hidden = nearest_multiple(width - kWidthBias * kWidthUnit, kWidthUnit);
  ModelShape model{.name = "dense-" + lower(format_count(parameters)),
                   .hidden = hidden,
                   .vocab = kVocabulary,
                   .tied_embeddings = parameters < kTiedBelow,
                   .attention_layers = 1,
                   .heads = hidden / kHeadDim,
                   .kv_heads = kKeyHeads,
                   .head_dim = kHeadDim,
                   .dense_layers = 1,
                   .ffn_hidden = nearest_multiple(kMlpRatio * hidden, kMlpUnit)};
  const BlockParameters blocks = block_parameters(model);
  const double in_layers = parameters - blocks.input_embedding - blocks.output_embedding;
  model.layers = model.attention_layers = model.dense_layers =
      nearest_multiple(in_layers / (blocks.attention + blocks.dense_mlp), kDepthUnit);
  const double in_mlp = in_layers / model.layers - blocks.attention;
  model.ffn_hidden = nearest_multiple(model.ffn_hidden * in_mlp / blocks.dense_mlp, kMlpUnit);
  return model;
}

}  // namespace

bool is_model_size(std::string_view name) { return parse_number(name).has_value(); }

Result<ModelShape> sized_model(const Value& size, Findings& warnings) {
  const double parameters = parse_number(size.text()).value();
  if (parameters < kFewestParameters || parameters > kMostParameters) {
    return fail({.code = "out-of-range",
                 .subject = "model",
                 .message = fmt::format("a model's size must be from {} to {} parameters, not {}",
                                        format_count(kFewestParameters),
                                        format_count(kMostParameters), in_words(size)),
                 .remedy = "write 30 billion as `30B`, or give a config.json or a shape",
                 .location = size.location()});
  }
  ModelShape model = shape_with(parameters);
  warnings.push_back(
      {.severity = Severity::kInfo,
       .code = "assumed-model-shape",
       .subject = "model",
       .message = fmt::format("{} is taken as a dense model like Llama 3, with {} of width {}",
                              in_words(size), counted(model.layers, "layer"),
                              format_integer(model.hidden)),
       .remedy = "give your config.json once you have one; a mixture of experts costs far less",
       .location = size.location()});
  return model;
}

Finding unknown_model(std::string_view name, const std::vector<ModelPreset>& presets,
                      const Location& location) {
  Finding unknown = unknown_entry("model", name, model_ids(presets), location);
  unknown.remedy += " (or give a config.json, or a size such as `30B`)";
  return unknown;
}

}  // namespace railyard
