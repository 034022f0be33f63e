#include <array>
#include <filesystem>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/yaml.h"
#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "catalog/model/model_config.h"
#include "catalog/model/model_presets.h"
#include "catalog/model/parameters.h"
#include "catalog/model/sized_model.h"
#include "cli/commands.h"

namespace railyard {
namespace {

constexpr std::string_view kArgument = "NAME-OR-FILE";

// A shape alone, or the one under a spec's `model`.
Result<ModelShape> read_inline_shape(const Source& source) {
  const Result<Value> document = parse_yaml(source);
  if (!document) return fail(document.error());
  const Value* in_spec = document->find("model");
  if (in_spec != nullptr && in_spec->is_scalar() && !in_spec->is_null()) {
    return fail({.code = "wrong-type",
                 .subject = "model",
                 .message = "this spec names its model, and holds no shape",
                 .remedy = fmt::format("run `railyard model {}`", abbreviate(in_spec->text())),
                 .location = in_spec->location()});
  }
  return from_value(in_spec ? *in_spec : *document, ModelShape{.name = source->name},
                    in_spec ? "model" : "");
}

Result<ModelShape> read_model(const Value& argument, Findings& warnings) {
  std::filesystem::path path = argument.text();
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) path /= "config.json";
  const std::string extension = lower(path.extension().string());
  const bool yaml = extension == ".yaml" || extension == ".yml";
  if (!yaml && extension != ".json" && path != "-" && !std::filesystem::exists(path, ignored)) {
    if (is_model_size(argument.text())) return sized_model(argument, warnings);
    return fail(unknown_model(path.filename().string(), shipped_models(), argument.location()));
  }
  const Result<Source> source = read_source(path.string(), kLargestModelConfig);
  if (!source) return fail(source.error());
  return yaml ? read_inline_shape(*source) : read_model_config(*source, warnings);
}

std::string embeddings_in_words(const ModelShape& m) {
  return fmt::format("{} tokens, {}", format_integer(m.vocab),
                     m.tied_embeddings ? "tied" : "untied");
}

std::string attention_in_words(const ModelShape& m) {
  std::string text = fmt::format("{} of {}", counted(m.heads, "head"), m.head_dim);
  if (m.latent) {
    text += fmt::format("+{}, latent rank {}", m.latent->rope_head_dim, m.latent->kv_rank);
  } else if (m.kv_heads < m.heads) {
    text += ", " + counted(m.kv_heads, "KV head");
  }
  if (m.sliding_layers == 0) return text;
  return fmt::format("{}; window {} in {}", text, format_integer(m.sliding_window),
                     m.sliding_layers);
}

std::string recurrent_in_words(const RecurrentBlocks& r) {
  return fmt::format("{}, {} of {}, state {}", name_of(r.kind), counted(r.heads, "head"),
                     r.head_dim, r.state_size);
}

struct Part {
  std::string_view key;
  double ParameterParts::* parameters;
  int layers;
  std::string sizes;
};

std::vector<Part> parts_of(const ModelShape& m) {
  const RecurrentBlocks recurrent = m.recurrent.value_or(RecurrentBlocks{});
  const auto mlp = [&](int width) {
    return format_integer(width) + (m.gated_mlp ? " wide, gated" : " wide");
  };
  const int shared = m.shared_expert_ffn_hidden;
  return {
      {"embeddings", &ParameterParts::embeddings, 0, embeddings_in_words(m)},
      {"attention", &ParameterParts::attention, m.attention_layers, attention_in_words(m)},
      {"recurrent", &ParameterParts::recurrent, recurrent.layers, recurrent_in_words(recurrent)},
      {"dense_mlp", &ParameterParts::dense_mlp, m.dense_layers, mlp(m.ffn_hidden)},
      {"routed_experts", &ParameterParts::routed_experts, m.expert_layers,
       fmt::format("{} of {}, each {}", m.experts_active, m.experts, mlp(m.expert_ffn_hidden))},
      {"router_and_shared", &ParameterParts::expert_common, m.expert_layers,
       shared > 0 ? mlp(shared) : "no shared expert"}};
}

std::string parts_table(const ModelShape& m) {
  const ParameterParts total = parameter_parts(m, m.experts);
  const ParameterParts active = parameter_parts(m, m.experts_active);
  const bool sparse = m.expert_layers > 0;
  TextTable table("lrrrl");
  table.add({"Part", "Layers", "Parameters", sparse ? "Active" : "", "Sizes"});
  for (const Part& part : parts_of(m)) {
    if (total.*part.parameters == 0) continue;
    table.add({replace_all(replace_all(std::string(part.key), "_", " "), "mlp", "MLP"),
               part.layers > 0 ? format_integer(part.layers) : "",
               format_count(total.*part.parameters),
               sparse ? format_count(active.*part.parameters) : "", part.sizes});
  }
  return table.render();
}

std::string model_text(const ModelShape& m, const ModelPreset* preset) {
  std::string text =
      fmt::format("{}: {} parameters", printable(m.name), format_count(total_parameters(m)));
  if (m.expert_layers > 0)
    text += fmt::format(", {} active per token", format_count(active_parameters(m)));
  text += fmt::format("\n{}, hidden size {}\n\n{}", counted(m.layers, "layer"),
                      format_integer(m.hidden), parts_table(m));
  if (m.mtp_layers > 0) {
    text += fmt::format("\nTrained but not counted: {} for multi-token prediction.\n",
                        counted(m.mtp_layers, "layer"));
  }
  if (!preset) return text;
  return text + fmt::format(
                    "\nDefault batch: {} sequences of {} tokens{}.\nSource: {}.\n\n"
                    "Next: railyard plan --model {} --tokens 2T --deadline 45d\n",
                    format_integer(preset->global_batch_seqs),
                    format_integer(preset->sequence_length),
                    preset->batch_assumed ? " (assumed)" : "", preset->source, preset->id);
}

Value model_json(const ModelShape& m, const ModelPreset* preset) {
  const auto whole = [](double count) {
    return count < 0x1p63 ? Value(static_cast<int64_t>(count)) : Value(count);
  };
  Value json = Value::map({{"name", m.name},
                           {"total_params", whole(total_parameters(m))},
                           {"active_params", whole(active_parameters(m))}});
  const ParameterParts total = parameter_parts(m, m.experts);
  Value& parts = json.set("breakdown_params", Value::map());
  for (const Part& part : parts_of(m)) parts.set(part.key, whole(total.*part.parameters));
  json.set("shape", to_value(m));
  if (preset) json.set("preset", to_value(*preset)).erase("shape");
  return json;
}

Outcome run_model(const Arguments& arguments) {
  const Value argument = arguments.value(kArgument);
  const ModelPreset* preset = find_model(argument.text());
  Findings findings;
  const Result<ModelShape> model = preset ? preset->shape : read_model(argument, findings);
  if (!model) {
    append(findings, model.error());
    return failure(std::move(findings));
  }
  return {.text = model_text(*model, preset),
          .json = model_json(*model, preset),
          .findings = std::move(findings)};
}

}  // namespace

Command model_command() {
  return {
      .name = "model",
      .summary = "Show a model's shape and count its parameters",
      .example = "railyard model deepseek-v3\nrailyard model path/to/config.json",
      .options =
          {{.name = std::string(kArgument),
            .help = "a preset, a Hugging Face config.json or its folder, a size such as 30B, or a "
                    "shape in YAML",
            .required = true}},
      .run = run_model};
}

}  // namespace railyard
