// A torchtitan job file. Its keys are the fields of `JobConfig`.
#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/text.h"
#include "design/deployment.h"
#include "emit/launch/recipe.h"
#include "emit/static_files.h"

namespace railyard {
namespace {

constexpr const char* kConfigFile = "torchtitan.toml";

// A model that torchtitan ships, and enough of its sizes to know it by.
struct Flavor {
  std::string_view name;
  std::string_view flavor;
  // Layers, hidden, vocabulary, experts, the width of an MLP or an expert, heads, and key and value
  // heads (0 with latent attention).
  std::array<int, 7> sizes;
};

constexpr auto kFlavors = std::to_array<Flavor>({
    {"llama3", "8B", {32, 4096, 128256, 0, 14336, 32, 8}},
    {"llama3", "70B", {80, 8192, 128256, 0, 28672, 64, 8}},
    {"llama3", "405B", {126, 16384, 128256, 0, 53248, 128, 8}},
    {"llama4", "17bx16e", {48, 5120, 202048, 16, 8192, 40, 8}},
    {"llama4", "17bx128e", {48, 5120, 202048, 128, 8192, 40, 8}},
    {"deepseek_v3", "236B", {60, 5120, 102400, 160, 1536, 128, 0}},
    {"deepseek_v3", "671B", {61, 7168, 129280, 256, 2048, 128, 0}},
    {"qwen3", "8B", {36, 4096, 151936, 0, 12288, 32, 8}},
    {"qwen3", "32B", {64, 5120, 151936, 0, 25600, 64, 8}},
    {"qwen3", "30B-A3B", {48, 2048, 151936, 128, 768, 32, 4}},
    {"qwen3", "235B-A22B", {94, 4096, 151936, 128, 1536, 64, 4}},
    {"gpt_oss", "20b", {24, 2880, 201088, 32, 2880, 64, 8}},
    {"gpt_oss", "120b", {36, 2880, 201088, 128, 2880, 64, 8}},
});

class Toml {
 public:
  void table(std::string_view name) {
    text_ += fmt::format("{}[{}]\n", text_.empty() ? "" : "\n", name);
  }
  void set(std::string_view key, const Value& value) { line(key, scalar(value)); }
  void placeholder(std::string_view key, const Value& value) {
    line(key, scalar(value) + "  # placeholder");
  }
  void line(std::string_view key, std::string_view value) {
    text_ += fmt::format("{} = {}\n", key, value);
  }
  const std::string& text() const { return text_; }

 private:
  // TOML's scalars are JSON's, but that it also escapes DEL.
  static std::string scalar(const Value& value) {
    return replace_all(std::string(trim(write_json(value))), "\x7f", "\\u007f");
  }

  std::string text_;
};

std::vector<std::string> unlike_llama(const ModelShape& model) {
  std::vector<std::string> parts = unusual_parts(model);
  const SmallTensors& small = model.small;
  const auto name = [&](bool present, const char* part) {
    if (present) parts.emplace_back(part);
  };
  name(model.expert_layers > 0, "experts");
  name(model.latent.has_value(), "latent attention");
  name(model.recurrent.has_value(), "recurrent layers");
  name(model.sliding_layers > 0, "sliding windows");
  name(model.heads * model.head_dim != model.hidden, "width of heads");
  name(model.tied_embeddings, "tied embeddings");
  name(!model.gated_mlp, "MLP without a gate");
  name(small.qk_norm == QkNorm::kPerHead, "norms of queries and keys");
  name(small.qkv_bias || small.mlp_bias || small.norm_bias, "biases");
  name(small.learned_positions > 0, "learned positions");
  name(model.mtp_layers > 0, "multi-token prediction");
  return parts;
}

// Any other shape becomes one more flavor of its Llama.
Flavor choose_flavor(const ModelShape& model, Launch& launch) {
  const int width = model.expert_layers > 0 ? model.expert_ffn_hidden : model.ffn_hidden;
  const int kv_heads = model.latent ? 0 : model.kv_heads;
  const std::array sizes{model.layers, model.hidden, model.vocab, model.experts,
                         width,        model.heads,  kv_heads};
  const auto* const shipped = std::ranges::find(kFlavors, sizes, &Flavor::sizes);
  if (shipped != kFlavors.end()) return *shipped;
  const Value shape = Value::map({{"dim", model.hidden},
                                  {"n_layers", model.layers},
                                  {"n_heads", model.heads},
                                  {"n_kv_heads", model.kv_heads},
                                  {"vocab_size", model.vocab},
                                  {"ffn_hidden", model.ffn_hidden}});
  launch.files.push_back({"design_flavor.json", write_json(shape)});
  launch.files.push_back({"design_flavor.py", static_text("launch/design_flavor.py")});
  launch.notes.emplace_back(
      "torchtitan does not ship this model, so `design_flavor.py` adds its sizes to Llama 3, whose "
      "rotary base and norms it then has.");
  if (const std::vector<std::string> untold = unlike_llama(model); !untold.empty()) {
    launch.notes.push_back(cannot_be_told("torchtitan", untold));
  }
  return {"llama3", "design", sizes};
}

void add_model(Toml& toml, const Job& job, const Deployment& deployment, Launch& launch) {
  const Flavor flavor = choose_flavor(job.model, launch);
  if (flavor.flavor == "design") {
    toml.table("experimental");
    toml.set("custom_import", "design_flavor");
  }
  toml.table("model");
  toml.set("name", flavor.name);
  toml.set("flavor", flavor.flavor);
  toml.set("hf_assets_path", deployment.tokenizer);
  if (job.precision != Precision::kFp8) return;
  toml.line("converters", R"(["quantize.linear.float8"])");
  toml.table("quantize.linear.float8");
  toml.line("filter_fqns", R"(["output", "router.gate"])");
}

void add_training(Toml& toml, const Design& design, const Deployment& deployment) {
  const PlannedWork& work = design.work.value();
  const Job& job = work.job;
  const StepSchedule schedule = schedule_of(design);
  toml.table("training");
  toml.placeholder("dataset", "c4");
  toml.set("dataset_path", deployment.data_path);
  toml.set("seq_len", job.sequence_length);
  toml.set("global_batch_size", job.global_batch_seqs);
  // A pipeline cuts this into micro-batches; without one, gradients are accumulated.
  toml.set("local_batch_size",
           work.layout.pp > 1 ? job.global_batch_seqs / work.layout.dp : work.layout.micro_batch);
  toml.set("steps", schedule.steps);
  toml.table("optimizer");
  toml.placeholder("lr", kPlaceholderRate);
  toml.placeholder("weight_decay", kPlaceholderWeightDecay);
  toml.table("lr_scheduler");
  toml.placeholder("warmup_steps", schedule.warm_up);
  toml.placeholder("decay_type", "cosine");
  toml.placeholder("min_lr_factor", kPlaceholderDecayTo);
  toml.table("metrics");
  toml.set("log_freq", schedule.between_logs);
  toml.table("checkpoint");
  toml.set("enable", true);
  toml.set("folder", ".");
  toml.set("interval", schedule.between_saves);
  const CheckpointOptions& checkpoint = design.spec.options.checkpoint;
  toml.set("keep_latest_k", std::max(2, checkpoint.keep));
  toml.set("async_mode", checkpoint.asynchronous ? "async" : "disabled");
}

// torchtitan always shards over the context ranks, and replicates whole only with no other
// parallelism.
int data_shards(const Layout& layout) {
  if (layout.zero == 0) return layout.gpus() == layout.dp && layout.ep == 1 ? 1 : layout.dp;
  return std::lcm(layout.shard_degree, layout.cp) / layout.cp;
}

std::string modules_of(const std::vector<int>& chunks) {
  std::string text = "[\n";
  int layer = 0;
  for (size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    std::vector<std::string> names;
    if (chunk == 0) names.emplace_back("tok_embeddings");
    for (int i = 0; i < chunks[chunk]; ++i) names.push_back(fmt::format("layers.{}", layer++));
    if (chunk + 1 == chunks.size()) names.insert(names.end(), {"norm", "output"});
    text += fmt::format("  [\"{}\"],\n", join(names, "\", \""));
  }
  return text + "]";
}

void add_pipeline(Toml& toml, const PlannedWork& work, std::vector<std::string>& notes) {
  const Layout& layout = work.layout;
  // PyTorch's 1F1B needs a micro-batch for each stage; with fewer, GPipe does the same work.
  const char* plain = micro_batches_of(work.job, layout) < layout.pp ? "GPipe" : "1F1B";
  toml.set("pipeline_parallel_schedule", layout.vp > 1 ? "Interleaved1F1B" : plain);
  toml.set("pipeline_parallel_microbatch_size", layout.micro_batch);
  const PipelineChunks chunks = pipeline_chunks(work.job.model, layout);
  toml.line("module_fqns_per_model_part", modules_of(chunks.layers));
  if (!chunks.as_priced) notes.push_back(moved_layers_note());
}

void add_layout(Toml& toml, const PlannedWork& work, std::vector<std::string>& notes) {
  const Layout& layout = work.layout;
  const int shards = data_shards(layout);
  toml.table("parallelism");
  toml.set("data_parallel_replicate_degree", layout.dp / shards);
  toml.set("data_parallel_shard_degree", shards);
  toml.set("fsdp_reshard_after_forward", layout.zero == 3 ? "default" : "never");
  toml.set("tensor_parallel_degree", layout.tp);
  toml.set("context_parallel_degree", layout.cp);
  if (layout.ep > 1) {
    toml.set("expert_parallel_degree", layout.ep);
    toml.set("expert_tensor_parallel_degree", layout.expert_tp());
  }
  toml.set("pipeline_parallel_degree", layout.pp);
  if (layout.pp > 1) add_pipeline(toml, work, notes);
  toml.table("activation_checkpoint");
  toml.set("mode", name_of(layout.recompute));
  if (layout.recompute == Recompute::kSelective) toml.set("selective_ac_option", "op");
  toml.table("compile");
  toml.set("enable", work.job.software.traits.fused);
}

void note_limits(const PlannedWork& work, std::vector<std::string>& notes) {
  const Layout& layout = work.layout;
  const Job& job = work.job;
  if (const int shards = data_shards(layout) * layout.cp; shards != layout.shard_degree) {
    notes.push_back(fmt::format(
        "With this layout torchtitan shards over {} ranks, where the design has {}. That takes "
        "less memory, and more traffic.",
        shards, layout.shard_degree));
  }
  if (job.precision == Precision::kFp16) notes.emplace_back("torchtitan trains in BF16, not FP16.");
}

}  // namespace

Launch torchtitan_launch(const Design& design, const Deployment& deployment) {
  const PlannedWork& work = design.work.value();
  Launch launch;
  launch.program = {"-m", "torchtitan.train"};
  launch.arguments = {"--job.config_file", kConfigFile};
  launch.notes.push_back(fmt::format(
      "Install `torchtitan>=0.2,<0.3`: earlier releases have other keys, and later ones read no "
      "TOML. The keys of `{}` were checked against its `JobConfig`, and have not been run on a "
      "GPU. Lines marked **placeholder** are what the design "
      "does not know; an option in `deploy.program`, such as `--optimizer.lr`, overrides its line.",
      kConfigFile));
  note_limits(work, launch.notes);
  Toml toml;
  toml.table("job");
  toml.set("description", deployment.name);
  toml.set("dump_folder", deployment.checkpoint_path);
  add_model(toml, work.job, deployment, launch);
  add_training(toml, design, deployment);
  add_layout(toml, work, launch.notes);
  launch.files.push_back({kConfigFile, toml.text()});
  return launch;
}

}  // namespace railyard
