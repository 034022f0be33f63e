#include "catalog/model/model_presets.h"

#include <algorithm>

#include "base/document/fields.h"
#include "base/text.h"
#include "catalog/shipped_data.h"

namespace railyard {
namespace {

// Dots stay, because `llama3.1` is not `llama31`, nor `1.7b` `17b`.
std::string spelling_key(std::string_view name) { return replace_all(name_key(name), "_", ""); }

}  // namespace

void describe(Fields& f, ModelPreset& preset) {
  const Rule size{.required = true, .min = 1, .max = 1 << 24, .binary_suffix = true};
  f.field("id", preset.id, kRequired);
  f.field("aliases", preset.aliases, kOmitEmpty);
  f.field("shape", preset.shape, kRequired);
  f.field("sequence_length", preset.sequence_length, size);
  f.field("global_batch_seqs", preset.global_batch_seqs, size);
  f.field("batch_assumed", preset.batch_assumed);
  f.field("source", preset.source, kOmitEmpty);
  if (f.reading() && preset.shape.name.empty()) preset.shape.name = preset.id;
}

const std::vector<ModelPreset>& shipped_models() {
  static const std::vector<ModelPreset> presets =
      read_shipped<std::vector<ModelPreset>>("models.yaml");
  return presets;
}

const ModelPreset* find_model(std::string_view name, const std::vector<ModelPreset>& presets) {
  const std::string key = spelling_key(name);
  const auto matches = [&](const std::string& known) { return spelling_key(known) == key; };
  const auto found = std::ranges::find_if(presets, [&](const ModelPreset& preset) {
    return matches(preset.id) || std::ranges::any_of(preset.aliases, matches);
  });
  return found == presets.end() ? nullptr : &*found;
}

std::vector<std::string> model_ids(const std::vector<ModelPreset>& presets) {
  std::vector<std::string> ids;
  ids.reserve(presets.size());
  for (const ModelPreset& preset : presets) ids.push_back(preset.id);
  return ids;
}

}  // namespace railyard
