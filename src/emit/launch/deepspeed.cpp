// Megatron-DeepSpeed's arguments, and the DeepSpeed configuration that goes with them.
#include <fmt/core.h>

#include "base/document/json.h"
#include "emit/launch/command_line.h"
#include "emit/launch/recipe.h"

namespace railyard {
namespace {

constexpr const char* kConfigFile = "ds_config.json";

Value configuration(const Design& design) {
  const PlannedWork& work = design.work.value();
  const Job& job = work.job;
  const bool fp16 = job.precision == Precision::kFp16;
  Value config = Value::map({{"train_batch_size", job.global_batch_seqs},
                             {"train_micro_batch_size_per_gpu", work.layout.micro_batch},
                             {"gradient_accumulation_steps", micro_batches_of(job, work.layout)},
                             {"gradient_clipping", 1.0},
                             {"steps_per_print", schedule_of(design).between_logs},
                             {"zero_optimization", Value::map({{"stage", work.layout.zero}})},
                             {fp16 ? "fp16" : "bf16", Value::map({{"enabled", true}})}});
  if (gradient_bytes(job) == 4)
    config.set("data_types", Value::map({{"grad_accum_dtype", "fp32"}}));
  return config;
}

void add_model(CommandLine& line, const Job& job) {
  const ModelShape& model = job.model;
  // Its experts are as wide as its plain layers.
  line.option("--ffn-hidden-size",
              model.expert_layers > 0 ? model.expert_ffn_hidden : model.ffn_hidden);
  line.option("--num-key-value-heads", model.kv_heads);
  line.option("--normalization", model.small.norm_bias ? "layernorm" : "rmsnorm");
  line.flag("--use-rotary-position-embeddings", model.small.learned_positions == 0);
  line.flag("--no-query-key-layer-scaling");
  line.flag("--use-flash-attn-v2", job.flash_attention);
  if (model.expert_layers == 0) return;
  line.option("--num-experts", model.experts);
  line.option("--topk", model.experts_active);
  line.option("--expert-interval", model.layers / model.expert_layers);
  line.flag("--create-moe-param-group");
}

void add_layout(CommandLine& line, const PlannedWork& work) {
  const Layout& layout = work.layout;
  line.option("--tensor-model-parallel-size", layout.tp);
  line.option("--pipeline-model-parallel-size", layout.pp);
  line.flag("--no-pipeline-parallel", layout.pp == 1);
  if (work.job.model.expert_layers > 0) {
    line.option("--moe-expert-parallel-size", layout.ep);
    line.flag("--enable-expert-tensor-parallelism", layout.expert_tp() > 1);
  }
  line.flag("--deepspeed");
  line.option("--deepspeed_config", kConfigFile);
  line.option("--zero-stage", layout.zero);
  if (layout.recompute == Recompute::kNone) return;
  line.flag("--deepspeed-activation-checkpointing");
  line.option("--recompute-granularity", "full");
  line.option("--recompute-method", "uniform");
}

std::vector<std::string> untold_parts(const ModelShape& model) {
  std::vector<std::string> parts = unusual_parts(model);
  const auto name = [&](bool present, const char* part) {
    if (present) parts.emplace_back(part);
  };
  name(model.latent.has_value(), "latent attention");
  name(model.recurrent.has_value(), "recurrent layers");
  name(model.sliding_layers > 0, "sliding windows");
  name(model.small.attention_sinks, "attention sinks");
  name(model.small.qk_norm == QkNorm::kPerHead, "norms of queries and keys");
  name(model.small.qkv_bias && !model.small.mlp_bias, "biases in attention alone");
  name(model.mtp_layers > 0, "multi-token prediction");
  name(model.shared_expert_ffn_hidden > 0, "shared experts");
  name(model.expert_layers > 0 && model.dense_layers > 0 &&
           (model.layers % model.expert_layers != 0 || model.ffn_hidden != model.expert_ffn_hidden),
       "plain layers among the experts");
  return parts;
}

void note_limits(const PlannedWork& work, std::vector<std::string>& notes) {
  const Layout& layout = work.layout;
  const ModelShape& model = work.job.model;
  if (const std::vector<std::string> untold = untold_parts(model); !untold.empty()) {
    notes.push_back(cannot_be_told("Megatron-DeepSpeed", untold));
  }
  if (layout.zero > 0 && layout.shard_degree < layout.replicas()) {
    notes.push_back(fmt::format(
        "DeepSpeed shards over all {} replicas, where the design has groups of {}. That takes less "
        "memory, and more traffic between nodes.",
        layout.replicas(), layout.shard_degree));
  }
}

}  // namespace

Launch deepspeed_launch(const Design& design, const Deployment& deployment) {
  const PlannedWork& work = design.work.value();
  Launch launch;
  launch.program = {design.spec.deploy.shared_path + "/Megatron-DeepSpeed/pretrain_gpt.py"};
  launch.files.push_back({kConfigFile, write_json(configuration(design))});
  launch.notes.push_back(fmt::format(
      "The arguments were checked against the source of microsoft/Megatron-DeepSpeed at commit "
      "`b644fba`, and have not been run on a GPU. It keeps every checkpoint, and the file system "
      "is sized for {}. `gradient_clipping` in `{}` is a placeholder.",
      design.spec.options.checkpoint.keep, kConfigFile));
  note_limits(work, launch.notes);
  CommandLine line = common_options(design, deployment);
  add_model(line, work.job);
  add_layout(line, work);
  line.placeholder("--tokenizer-type", "HFTokenizer");
  line.finish(launch);
  return launch;
}

}  // namespace railyard
