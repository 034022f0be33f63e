#include "catalog/model/model_shape.h"

#include <algorithm>
#include <initializer_list>

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/document/fields.h"

namespace railyard {

constexpr auto names_of(QkNorm /*tag*/) {
  return std::to_array<Named<QkNorm>>(
      {{QkNorm::kNone, "none"}, {QkNorm::kPerHead, "per-head"}, {QkNorm::kAllHeads, "all-heads"}});
}

namespace {

// Far above any model yet trained, and low enough that heads times their width fits an int.
constexpr int kMostLayers = 4096;
constexpr int kMostHeads = 4096;
constexpr int kWidestHead = 16'384;
constexpr int kWidestHidden = 262'144;
constexpr int kMostExperts = 65'536;
constexpr int kLongest = 1 << 24;  // vocabularies, MLPs and windows

constexpr Rule needed(int most) { return {.required = true, .min = 1, .max = 1.0 * most}; }
constexpr Rule from_one(int most) { return {.min = 1, .max = 1.0 * most}; }
constexpr Rule from_zero(int most) { return {.min = 0, .max = 1.0 * most}; }

// DeepSeek-V2 and V3, which `attention: mla` stands for.
constexpr int kLatentHeadDim = 128;
constexpr LatentAttention kUsualLatent{
    .q_rank = 1536, .kv_rank = 512, .rope_head_dim = 64, .v_head_dim = 128};

enum class Attention { kMultiHead, kGrouped, kLatent };
constexpr auto names_of(Attention /*tag*/) {
  return std::to_array<Named<Attention>>({{Attention::kMultiHead, "mha"},
                                          {Attention::kGrouped, "gqa"},
                                          {Attention::kGrouped, "mqa"},
                                          {Attention::kLatent, "mla"}});
}

// Keys whose defaults depend on the keys before them. Remembers those that could not be read, so
// that a check between keys does not report the same mistake again.
class ShapeFields {
 public:
  explicit ShapeFields(Fields& fields) : fields_(fields) {}

  Fields& fields() const { return fields_; }

  template <typename T>
  void always(std::string_view key, T& member, const T& usual = {}, const Rule& rule = {}) {
    std::optional<T> value = fields_.reading() ? std::nullopt : std::optional(member);
    fields_.field(key, value, rule);
    if (!fields_.reading()) return;
    if (!value && (rule.required || fields_.has(key))) unread_.push_back(key);
    member = value.value_or(usual);
  }

  // Written only where it differs from `usual`.
  template <typename T>
  void unusual(std::string_view key, T& member, const T& usual = {}, const Rule& rule = {}) {
    if (fields_.reading() || member != usual) always(key, member, usual, rule);
  }

  // Faults the first of `keys`.
  void check(bool holds, std::initializer_list<std::string_view> keys, std::string message,
             std::string remedy) {
    if (holds || std::ranges::find_first_of(keys, unread_) != keys.end()) return;
    unread_.push_back(*keys.begin());
    fields_.reject(*keys.begin(), "model-shape", std::move(message), std::move(remedy));
  }

 private:
  Fields& fields_;
  std::vector<std::string_view> unread_;
};

bool divides(int part, int whole) { return part > 0 && whole % part == 0; }

// 8 hidden^2 parameters either way; Llama rounds the gated width up to a multiple of 256.
int usual_ffn_hidden(const ModelShape& m) {
  // A config's shape is written out before its limits are checked.
  const int hidden = std::min(m.hidden, kWidestHidden);
  return m.gated_mlp ? round_up(8 * hidden / 3, 256) : 4 * hidden;
}

void describe_attention_kind(ShapeFields& f, ModelShape& m) {
  Attention kind = m.kv_heads < m.heads ? Attention::kGrouped : Attention::kMultiHead;
  if (m.latent) kind = Attention::kLatent;
  // The other kinds follow from `kv_heads`, and would go stale if that were overridden.
  if (f.fields().reading() || m.latent) f.always("attention", kind);
  if (f.fields().reading()) m.latent.reset();
  if (!m.latent && (kind == Attention::kLatent || f.fields().has("latent"))) {
    m.latent = kUsualLatent;
  }
  f.fields().field("latent", m.latent);
  if (!f.fields().has("attention")) return;
  f.check(kind != Attention::kGrouped || f.fields().has("kv_heads"), {"attention"},
          "grouped-query attention needs `kv_heads`", "give the number of key and value heads");
  f.check(kind != Attention::kMultiHead || m.kv_heads == m.heads,
          {"attention", "heads", "kv_heads"},
          fmt::format("`mha` has a key head for each of the {} heads, not {}", m.heads, m.kv_heads),
          "write `gqa`, or leave `attention` out");
}

void describe_attention(ShapeFields& f, ModelShape& m) {
  const bool attends = m.attention_layers > 0;
  f.always("heads", m.heads, 1, attends ? needed(kMostHeads) : from_one(kMostHeads));
  f.always("kv_heads", m.kv_heads, m.heads, from_one(kMostHeads));
  f.check(divides(m.kv_heads, m.heads), {"kv_heads", "heads"},
          fmt::format("{} key and value heads do not divide {} heads", m.kv_heads, m.heads),
          "give a divisor of the number of heads");
  describe_attention_kind(f, m);
  const int head_dim = m.latent ? kLatentHeadDim : m.hidden / std::max(m.heads, 1);
  f.always("head_dim", m.head_dim, head_dim, from_one(kWidestHead));
  f.check(f.fields().has("head_dim") || m.latent ||
              (divides(m.heads, m.hidden) && head_dim <= kWidestHead),
          {"heads", "hidden"},
          fmt::format("a hidden size of {} does not split into {} heads", m.hidden, m.heads),
          "check both, or give `head_dim`");
  f.unusual("gated_attention", m.gated_attention);
  f.unusual("sliding_window", m.sliding_window, 0, from_zero(kLongest));
  f.unusual("sliding_layers", m.sliding_layers, m.sliding_window > 0 ? m.attention_layers : 0,
            from_zero(kMostLayers));
  f.check(m.sliding_layers == 0 || m.sliding_window > 0, {"sliding_layers", "sliding_window"},
          "`sliding_layers` needs a window", "give `sliding_window`, in tokens");
}

void describe_experts(ShapeFields& f, ModelShape& m) {
  f.unusual("experts", m.experts, 0, from_zero(kMostExperts));
  const bool sparse = m.experts > 0;
  f.unusual("experts_active", m.experts_active, 0,
            sparse ? needed(kMostExperts) : from_zero(kMostExperts));
  f.check(m.experts_active <= m.experts, {"experts_active", "experts"},
          fmt::format("a token cannot use {} of {} experts", m.experts_active, m.experts),
          "give no more active experts than there are routed ones");
  if (sparse) {
    f.always("expert_ffn_hidden", m.expert_ffn_hidden, m.ffn_hidden, from_one(kLongest));
  } else {
    f.unusual("expert_ffn_hidden", m.expert_ffn_hidden, 0, from_zero(kLongest));
  }
  f.unusual("shared_expert_ffn_hidden", m.shared_expert_ffn_hidden, 0, from_zero(kLongest));
  f.check(sparse || m.expert_ffn_hidden + m.shared_expert_ffn_hidden == 0,
          {"experts", "experts_active"}, "the experts have a width but no number",
          "give `experts` and `experts_active`");
  f.unusual("expert_latent", m.expert_latent, 0, from_zero(kWidestHidden));
  f.unusual("expert_groups", m.expert_groups, 1, from_one(kMostExperts));
  f.unusual("expert_groups_active", m.expert_groups_active, m.expert_groups,
            from_one(kMostExperts));
  f.check(
      m.expert_groups_active <= m.expert_groups, {"expert_groups_active", "expert_groups"},
      fmt::format("a token cannot use {} of {} groups", m.expert_groups_active, m.expert_groups),
      "give no more active groups than there are groups");
}

void describe_mlp_layers(ShapeFields& f, ModelShape& m) {
  const bool sparse = m.experts > 0;
  f.unusual("dense_layers", m.dense_layers, sparse ? 0 : m.layers, from_zero(kMostLayers));
  f.unusual("expert_layers", m.expert_layers, sparse ? std::max(m.layers - m.dense_layers, 0) : 0,
            from_zero(kMostLayers));
  f.check(sparse || m.expert_layers == 0, {"expert_layers", "experts"},
          "`expert_layers` needs experts", "give `experts` and `experts_active`");
}

void check_layer_counts(ShapeFields& f, const ModelShape& m) {
  const int mixers = m.attention_layers + (m.recurrent ? m.recurrent->layers : 0);
  const int mlps = m.dense_layers + m.expert_layers;
  // In a hybrid, a layer may be a single block. Elsewhere each has attention and an MLP.
  const auto fits = [&](int count) { return m.recurrent ? count <= m.layers : count == m.layers; };
  f.check(fits(mixers), {"attention_layers", "layers", "recurrent"},
          fmt::format("{} attention and recurrent layers do not fit {} layers", mixers, m.layers),
          "check `layers`, `attention_layers` and `recurrent.layers`");
  f.check(fits(mlps), {"dense_layers", "expert_layers", "layers", "experts", "recurrent"},
          fmt::format("{} dense and {} expert layers do not make {} layers", m.dense_layers,
                      m.expert_layers, m.layers),
          "check `layers`, `dense_layers` and `expert_layers`");
  f.check(mixers + mlps >= m.layers, {"layers", "attention_layers", "dense_layers", "recurrent"},
          fmt::format("{} blocks cannot fill {} layers", mixers + mlps, m.layers),
          "check the number of layers of each kind");
  f.check(m.sliding_layers <= m.attention_layers,
          {"sliding_layers", "layers", "attention_layers", "recurrent"},
          fmt::format("{} of {} attention layers cannot have a window", m.sliding_layers,
                      m.attention_layers),
          "give no more sliding layers than attention layers");
}

}  // namespace

void describe(Fields& f, LatentAttention& latent) {
  f.field("q_rank", latent.q_rank, from_zero(kWidestHidden));
  f.field("kv_rank", latent.kv_rank, from_one(kWidestHidden));
  f.field("rope_head_dim", latent.rope_head_dim, from_zero(kWidestHead));
  f.field("v_head_dim", latent.v_head_dim, from_one(kWidestHead));
  ShapeFields sparse(f);
  sparse.unusual("index_heads", latent.index_heads, 0, from_zero(kMostHeads));
  sparse.unusual("index_head_dim", latent.index_head_dim, 0, from_zero(kWidestHead));
}

void describe(Fields& f, RecurrentBlocks& blocks) {
  f.field("kind", blocks.kind);
  f.field("layers", blocks.layers, needed(kMostLayers));
  f.field("heads", blocks.heads, needed(kMostHeads));
  f.field("head_dim", blocks.head_dim, needed(kWidestHead));
  f.field("state_size", blocks.state_size, needed(kWidestHead));
  f.field("groups", blocks.groups, from_one(kMostHeads));
  f.field("conv_kernel", blocks.conv_kernel, from_zero(kWidestHead));
}

void describe(Fields& fields, SmallTensors& small) {
  ShapeFields f(fields);
  f.unusual("qkv_bias", small.qkv_bias);
  f.unusual("attention_output_bias", small.attention_output_bias);
  f.unusual("mlp_bias", small.mlp_bias);
  f.unusual("router_bias", small.router_bias);
  f.unusual("norm_bias", small.norm_bias);
  f.unusual("logits_bias", small.logits_bias);
  f.unusual("qk_norm", small.qk_norm);
  f.unusual("post_norms", small.post_norms);
  f.unusual("shared_norm", small.shared_norm);
  f.unusual("embedding_norm", small.embedding_norm);
  f.unusual("attention_sinks", small.attention_sinks);
  f.unusual("shared_expert_gate", small.shared_expert_gate);
  f.unusual("learned_positions", small.learned_positions, 0, from_zero(kLongest));
}

void describe(Fields& fields, ModelShape& model) {
  ShapeFields f(fields);
  fields.field("name", model.name, kOmitEmpty);
  f.always("layers", model.layers, 1, needed(kMostLayers));
  f.always("hidden", model.hidden, 1, needed(kWidestHidden));
  f.always("vocab", model.vocab, 1, needed(kLongest));
  f.always("tied_embeddings", model.tied_embeddings);
  f.unusual("embedding_dim", model.embedding_dim, 0, from_zero(kWidestHidden));

  RecurrentBlocks recurrent = model.recurrent.value_or(RecurrentBlocks{});
  f.unusual("recurrent", recurrent);
  if (fields.reading()) {
    model.recurrent = recurrent.layers > 0 ? std::optional(recurrent) : std::nullopt;
  }
  f.unusual("attention_layers", model.attention_layers,
            std::max(model.layers - recurrent.layers, 0), from_zero(kMostLayers));
  describe_attention(f, model);

  f.always("gated_mlp", model.gated_mlp, true);
  f.always("ffn_hidden", model.ffn_hidden, usual_ffn_hidden(model), from_zero(kLongest));
  describe_experts(f, model);
  describe_mlp_layers(f, model);
  f.check(model.ffn_hidden > 0 || model.dense_layers + model.expert_layers == 0 ||
              (model.dense_layers == 0 && model.expert_ffn_hidden > 0),
          {"ffn_hidden"}, "the MLP has no width", "give a value that is above zero");
  check_layer_counts(f, model);

  f.unusual("mtp_layers", model.mtp_layers, 0, from_zero(kMostLayers));
  f.unusual("small_tensors", model.small);
}

}  // namespace railyard
