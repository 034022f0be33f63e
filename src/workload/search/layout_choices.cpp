#include "workload/search/layout_choices.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/format.h"
#include "workload/degree_rules.h"
#include "workload/search/choice_limit.h"

namespace railyard {
namespace {

void describe_degrees(Fields& f, std::string_view key, std::vector<int>& values, double least = 1,
                      double most = kMostDegree) {
  f.field(key, values, {.min = least, .max = most, .omit_empty = true});
  limit_choices(f, key, values.size());
}

void limit_combinations(Fields& f, const LayoutChoices& c) {
  constexpr int kMostCombinations = 10'000;
  double combinations = 1;
  for (const std::vector<int>* list :
       {&c.tp, &c.pp, &c.vp, &c.cp, &c.ep, &c.zero, &c.shard_degree, &c.micro_batch}) {
    combinations *= static_cast<double>(std::max<size_t>(list->size(), 1));
  }
  if (combinations <= kMostCombinations) return;
  f.reject("pp", "too-many-choices",
           fmt::format("the lists under `layout` make {} combinations, and the limit is {}",
                       format_number(combinations), format_integer(kMostCombinations)),
           "shorten the lists, or leave keys out to search their usual values");
}

template <typename T>
T first_or(const std::vector<T>& values, T fallback) {
  return values.empty() ? fallback : values.front();
}

// Megatron-LM's distributed optimizer where there is one, and else the most sharding.
int usual_zero(const Job& job, int pp) {
  for (const int zero : {1, 3, 2}) {
    if (!zero_fault(job, zero, pp)) return zero;
  }
  return 0;
}

}  // namespace

void describe(Fields& f, LayoutChoices& choices) {
  describe_degrees(f, "tp", choices.tp);
  describe_degrees(f, "pp", choices.pp);
  describe_degrees(f, "vp", choices.vp);
  describe_degrees(f, "cp", choices.cp);
  describe_degrees(f, "ep", choices.ep);
  describe_degrees(f, "dp", choices.dp, 1, kMostGpus);
  describe_degrees(f, "zero", choices.zero, 0, 3);
  describe_degrees(f, "shard_degree", choices.shard_degree, 1, kMostGpus);
  describe_degrees(f, "micro_batch", choices.micro_batch);
  f.field("recompute", choices.recompute, kOmitEmpty);
  f.field("sequence_parallel", choices.sequence_parallel, kOmitEmpty);
  limit_choices(f, "recompute", choices.recompute.size());
  limit_choices(f, "sequence_parallel", choices.sequence_parallel.size());
  limit_combinations(f, choices);
  f.field("memory_headroom", choices.memory_headroom, {.min = 0, .max = 0.5});
}

Layout pinned_layout(const Job& job, const LayoutChoices& choices, int gpus) {
  Layout layout;
  layout.tp = first_or(choices.tp, 1);
  layout.pp = first_or(choices.pp, 1);
  layout.vp = first_or(choices.vp, 1);
  layout.cp = first_or(choices.cp, 1);
  layout.ep = first_or(choices.ep, 1);
  layout.dp = first_or(choices.dp, std::max(gpus / layout.tp / layout.pp / layout.cp, 1));
  layout.zero = first_or(choices.zero, usual_zero(job, layout.pp));
  layout.shard_degree = first_or(choices.shard_degree, layout.zero > 0 ? layout.replicas() : 1);
  layout.micro_batch = first_or(choices.micro_batch, job.measured ? job.measured->micro_batch : 1);
  layout.recompute = first_or(choices.recompute, Recompute::kNone);
  layout.sequence_parallel =
      layout.tp > 1 && first_or(choices.sequence_parallel, job.software.launches.sequence);
  return layout;
}

}  // namespace railyard
