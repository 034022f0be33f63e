// From the sources of the releases that src/emit/launch writes settings for.
#include "workload/launcher_rules.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

namespace railyard {

struct LauncherRule {
  std::string_view key;  // of the spec's `layout`, which the next two also name
  std::vector<int> LayoutChoices::* listed;
  int Layout::* degree;
  bool (*applies)(std::string_view launcher, const Job&);
  bool (*is_broken)(const Job&, const Layout&);
  std::string_view refused;
};

namespace {

constexpr std::string_view kMegatron = "megatron-core";
constexpr std::string_view kDeepSpeed = "deepspeed";
constexpr std::string_view kTorchtitan = "torchtitan";

bool is_torchtitan(std::string_view launcher, const Job& /*job*/) {
  return launcher == kTorchtitan;
}

bool splits_key_heads(std::string_view launcher, const Job& job) {
  return !job.model.latent &&
         (launcher == kMegatron || launcher == kDeepSpeed || launcher == kTorchtitan);
}

bool is_megatron_mamba(std::string_view launcher, const Job& job) {
  return launcher == kMegatron && is_mamba_stack(job.model);
}

// torchtitan's groups of experts take the tensor ranks whole or not at all, then the context ranks,
// and then some of the ranks that shard.
bool breaks_expert_mesh(const Job& /*job*/, const Layout& layout) {
  if (layout.ep == 1) return false;
  if (layout.expert_tp() != 1 && layout.expert_tp() != layout.tp) return true;
  const int inner = layout.cp * layout.tp / layout.expert_tp();
  const int shards =
      layout.zero == 0 ? layout.dp : std::lcm(layout.shard_degree, layout.cp) / layout.cp;
  return layout.ep % inner != 0 || shards * inner % layout.ep != 0;
}

constexpr auto kRules = std::to_array<LauncherRule>({
    {"tp", &LayoutChoices::tp, &Layout::tp, splits_key_heads,
     [](const Job& job, const Layout& layout) { return job.model.kv_heads % layout.tp != 0; },
     "more tensor ranks than key and value heads"},
    {"ep", &LayoutChoices::ep, &Layout::ep,
     [](std::string_view launcher, const Job& job) {
       return launcher == kMegatron && job.precision == Precision::kFp16;
     },
     [](const Job&, const Layout& layout) { return layout.ep > 1; }, "expert parallelism in FP16"},
    {"pp", &LayoutChoices::pp, &Layout::pp, is_megatron_mamba,
     [](const Job& job, const Layout& layout) { return job.model.layers % layout.pp != 0; },
     "unequal stages of a Mamba model"},
    {"vp", &LayoutChoices::vp, &Layout::vp, is_megatron_mamba,
     [](const Job&, const Layout& layout) { return layout.vp > 1; },
     "interleaved stages of a Mamba model"},
    {"zero", &LayoutChoices::zero, &Layout::zero,
     [](std::string_view launcher, const Job& job) {
       return launcher == kDeepSpeed && job.model.expert_layers > 0;
     },
     [](const Job&, const Layout& layout) { return layout.zero == 3; }, "experts under ZeRO-3"},
    {"ep", &LayoutChoices::ep, &Layout::ep, is_torchtitan, breaks_expert_mesh,
     "an `ep` that is no multiple of tp × cp, or does not divide the ranks that shard"},
    {"tp", &LayoutChoices::tp, &Layout::tp, is_torchtitan,
     [](const Job& job, const Layout& layout) {
       return job.sequence_length % (2 * layout.tp * layout.cp) != 0;
     },
     "a sequence that 2 × tp × cp does not divide"},
});

bool applies(const LauncherRule& rule, std::string_view launcher, const Job& job) {
  return !job.measured && rule.applies(launcher, job);
}

// Whether every value that the spec leaves for the rule's key breaks it, with the other degrees
// at 1.
bool is_overruled(const LauncherRule& rule, const Job& job, const LayoutChoices& choices) {
  const std::vector<int>& listed = choices.*rule.listed;
  if (listed.empty()) return rule.is_broken(job, Layout{});
  return std::ranges::all_of(listed, [&](int value) {
    Layout layout;
    layout.*rule.degree = value;
    return rule.is_broken(job, layout);
  });
}

}  // namespace

bool is_mamba_stack(const ModelShape& model) {
  return model.recurrent && model.recurrent->kind == RecurrentKind::kMamba2 &&
         model.expert_layers == 0 &&
         model.recurrent->layers + model.attention_layers + model.dense_layers == model.layers;
}

Findings launcher_refusals(const Job& job, const Layout& layout) {
  return launcher_refusals(job, layout, job.software.id);
}

Findings launcher_refusals(const Job& job, const Layout& layout, std::string_view launcher) {
  Findings refusals;
  for (const LauncherRule& rule : kRules) {
    if (!applies(rule, launcher, job) || !rule.is_broken(job, layout)) continue;
    refusals.push_back(
        {Severity::kWarning, "will-not-launch", fmt::format("layout.{}", rule.key),
         fmt::format("{} refuses {}", launcher, rule.refused),
         fmt::format("let `railyard plan` choose `{}`, unless your own build allows this",
                     rule.key)});
  }
  return refusals;
}

LauncherFilter::LauncherFilter(const Job& job, const LayoutChoices& choices) {
  for (const LauncherRule& rule : kRules) {
    if (applies(rule, job.software.id, job) && !is_overruled(rule, job, choices))
      rules_.push_back(&rule);
  }
}

bool LauncherFilter::allows(const Job& job, const Layout& layout) const {
  return std::ranges::none_of(
      rules_, [&](const LauncherRule* rule) { return rule->is_broken(job, layout); });
}

}  // namespace railyard
