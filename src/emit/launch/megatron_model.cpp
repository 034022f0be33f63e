#include "emit/launch/megatron_model.h"

#include <numeric>

#include <fmt/core.h>

#include "base/text.h"
#include "emit/launch/recipe.h"
#include "workload/launcher_rules.h"

namespace railyard {
namespace {

// A Python list of `layers` flags, with `chosen` of them spread evenly, each after a run of the
// others: "([0]*1+[1]*1)*24". They are 1, or 0 if `chosen_is_one` is false.
std::string spread_evenly(int chosen, int layers, bool chosen_is_one) {
  const int repeats = std::gcd(chosen, layers);
  const int period = layers / repeats;
  const int in_period = chosen / repeats;
  std::vector<std::string> runs;
  for (int i = 0; i < in_period; ++i) {
    const int others = (i + 1) * period / in_period - i * period / in_period - 1;
    if (others > 0) runs.push_back(fmt::format("[{:d}]*{}", !chosen_is_one, others));
    runs.push_back(fmt::format("[{:d}]", chosen_is_one));
  }
  return fmt::format("({})*{}", join(runs, "+"), repeats);
}

void add_latent_attention(CommandLine& line, const ModelShape& model,
                          const LatentAttention& latent) {
  line.flag("--multi-latent-attention");
  if (latent.q_rank > 0) line.option("--q-lora-rank", latent.q_rank);
  line.option("--kv-lora-rank", latent.kv_rank);
  line.option("--qk-head-dim", model.head_dim);
  line.option("--qk-pos-emb-head-dim", latent.rope_head_dim);
  line.option("--v-head-dim", latent.v_head_dim);
}

void add_attention(CommandLine& line, const Job& job) {
  const ModelShape& model = job.model;
  if (model.latent) {
    add_latent_attention(line, model, *model.latent);
  } else if (model.kv_heads != model.heads) {
    line.flag("--group-query-attention");
    line.option("--num-query-groups", model.kv_heads);
  }
  // With latent attention, this is the norm of each latent.
  line.flag("--qk-layernorm", model.latent || model.small.qk_norm == QkNorm::kPerHead);
  line.flag("--add-qkv-bias", model.small.qkv_bias);
  if (model.small.attention_sinks) line.option("--softmax-type", "learnable");
  if (model.sliding_layers > 0) {
    // The tokens to the left and to the right, without the query's own.
    line.option("--window-size", fmt::format("{},0", model.sliding_window - 1));
    if (const int full = model.layers - model.sliding_layers; full > 0) {
      line.placeholder("--window-attn-skip-freq", spread_evenly(full, model.layers, false));
    }
  }
  if (job.flash_attention) {
    line.flag("--no-create-attention-mask-in-dataloader");
  } else {
    line.option("--attention-backend", "unfused");
  }
}

void add_positions(CommandLine& line, const ModelShape& model) {
  if (model.small.learned_positions > 0) {
    line.option("--position-embedding-type", "learned_absolute");
  } else if (is_mamba_stack(model)) {
    line.placeholder("--position-embedding-type", "none");
  } else {
    line.option("--position-embedding-type", "rope");
    line.placeholder("--rotary-base", "10000");
  }
}

// As `Stages` places them: a few plain layers lead the model, and many alternate with the experts.
std::string expert_pattern(const ModelShape& model) {
  const int plain = model.layers - model.expert_layers;
  return 2 * plain < model.layers ? fmt::format("[0]*{}+[1]*{}", plain, model.expert_layers)
                                  : spread_evenly(model.expert_layers, model.layers, true);
}

void add_experts(CommandLine& line, const Job& job) {
  const ModelShape& model = job.model;
  line.option("--num-experts", model.experts);
  line.option("--moe-router-topk", model.experts_active);
  line.flag("--moe-router-pre-softmax", model.experts_active == 1);
  line.option("--moe-ffn-hidden-size", model.expert_ffn_hidden);
  if (model.shared_expert_ffn_hidden > 0) {
    line.option("--moe-shared-expert-intermediate-size", model.shared_expert_ffn_hidden);
  }
  if (model.expert_layers < model.layers) line.option("--moe-layer-freq", expert_pattern(model));
  if (model.expert_groups > 1) {
    line.option("--moe-router-num-groups", model.expert_groups);
    line.option("--moe-router-group-topk", model.expert_groups_active);
  }
  line.option("--moe-token-dispatcher-type", "alltoall");
  line.flag("--moe-grouped-gemm", job.precision != Precision::kFp16);
  line.flag("--moe-permute-fusion");
  line.placeholder("--moe-router-dtype", "fp32");
  line.placeholder("--moe-router-load-balancing-type", "aux_loss");
  line.placeholder("--moe-aux-loss-coeff", "0.01");
}

void add_mamba(CommandLine& line, const ModelShape& model, const RecurrentBlocks& blocks) {
  const auto share = [&](int layers) { return fmt::format("{:.6f}", 1.0 * layers / model.layers); };
  line.options("--spec", {"megatron.core.models.mamba.mamba_layer_specs", "mamba_stack_spec"});
  line.flag("--is-hybrid-model");
  line.option("--hybrid-attention-ratio", share(model.attention_layers));
  line.option("--hybrid-mlp-ratio", share(model.dense_layers));
  line.option("--mamba-num-heads", blocks.heads);
  line.option("--mamba-head-dim", blocks.head_dim);
  line.option("--mamba-state-dim", blocks.state_size);
  line.option("--mamba-num-groups", blocks.groups);
}

}  // namespace

void add_megatron_model(CommandLine& line, const Job& job, std::vector<std::string>& notes) {
  const ModelShape& model = job.model;
  line.option("--vocab-size", model.vocab);
  if (model.ffn_hidden > 0) line.option("--ffn-hidden-size", model.ffn_hidden);
  line.option("--normalization", model.small.norm_bias ? "LayerNorm" : "RMSNorm");
  add_positions(line, model);
  add_attention(line, job);
  if (model.expert_layers > 0) add_experts(line, job);
  if (model.mtp_layers > 0) line.option("--mtp-num-layers", model.mtp_layers);

  std::vector<std::string> untold = unusual_parts(model);
  if (model.recurrent && is_mamba_stack(model)) {
    add_mamba(line, model, *model.recurrent);
  } else if (model.recurrent) {
    untold.emplace_back("recurrent layers");
  }
  if (!untold.empty()) notes.push_back(cannot_be_told("Megatron-LM", untold));
}

}  // namespace railyard
