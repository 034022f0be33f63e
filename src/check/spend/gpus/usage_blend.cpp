#include "check/spend/gpus/usage_blend.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/format.h"
#include "planner/blend/ways.h"

namespace railyard {
namespace {

constexpr Seconds kShortUsage = 2 * kWeek;

struct Wanted {
  std::string gpu{};
  std::string hosting{};  // empty: as the design says, or anywhere
};

// The GPU with the most hours, at the provider that bills them if the catalog has it there.
Wanted most_billed(const Ledger& ledger) {
  Wanted wanted;
  double most = 0;
  for (const ProviderSpend* provider : ledger.providers()) {
    for (const auto& [family, gpus] : provider->gpus) {
      if (gpus.hours <= most) continue;
      most = gpus.hours;
      wanted = {};
      const std::string id = provider->catalog_id();
      for (const Offer& offer : shipped_catalog().offers) {
        if (gpu_family(offer.shape.gpu) != family || !wanted.hosting.empty()) continue;
        if (wanted.gpu.empty() || offer.provider == id)
          wanted = {offer.shape.gpu, offer.provider == id ? id : ""};
      }
    }
  }
  return wanted;
}

RateCurve billed_use(const Ledger& ledger, const std::string& gpu) {
  RateCurve used;
  for (const ProviderSpend* provider : ledger.providers()) {
    for (const auto& [family, gpus] : provider->gpus) {
      if (family.empty() || gpu.empty() || family == gpu_family(gpu)) used.add(gpus.in_use);
    }
  }
  return used;
}

// A blend's cost depends only on the time at each height in each year, and not on its order.
DemandCurve repeated(const std::map<double, Seconds>& times, Seconds observed, Seconds horizon) {
  DemandCurve curve;
  for (int year = 0; year * kYear < horizon; ++year) {
    const double scale = std::min(kYear, horizon - year * kYear) / observed;
    for (const auto& [gpus, time] : times) curve.push_back({scale * time, gpus});
  }
  return curve;
}

// Hardware alone, with the design's prices, quotes and hosts, and none of the files that it names.
Value hardware_spec(const Design* design, const Wanted& wanted, int gpus) {
  Value document = Value::map();
  Value cluster = Value::map({{"gpu", wanted.gpu}, {"gpus", gpus}});
  if (!wanted.hosting.empty()) cluster.set("hosting", wanted.hosting);
  if (design) {
    const Value spec = to_value(design->spec);
    const auto copy = [](const Value& from, Value& to, std::initializer_list<const char*> keys) {
      for (const char* key : keys) {
        if (const Value* value = from.find(key)) to.set(key, *value);
      }
    };
    copy(spec, document, {"catalog", "quotes", "prices", "site", "reliability"});
    copy(*spec.find("cluster"), cluster, {"hosting", "offer", "region"});
    Value goal = Value::map();
    if (const Value* given = spec.find("goal")) copy(*given, goal, {"start"});
    document.set("goal", std::move(goal));
  }
  document.set("cluster", std::move(cluster));
  return document;
}

std::vector<Way> ways_for(const Design* design, const Wanted& wanted, int peak) {
  Design sized{.cluster =
                   design && design->cluster.gpu == wanted.gpu ? design->cluster : ChosenCluster{}};
  sized.cluster.gpu = wanted.gpu;
  sized.cluster.gpus = std::max(sized.cluster.gpus, peak);
  Findings said_when_planned;
  Result<ResolvedSpec> spec =
      resolve_spec(hardware_spec(design, wanted, sized.cluster.gpus), nullptr, said_when_planned);
  if (!spec) return {};
  // The design's own prices outlast the catalog's.
  if (design && design->resolved.equipment.offer)
    spec->catalog.offers.put(*design->resolved.equipment.offer);
  if (design && design->resolved.equipment.node)
    spec->catalog.nodes.put(*design->resolved.equipment.node);
  std::vector<Way> ways = ways_to_have(sized, *spec);
  if (std::ranges::count(ways, Tenure::kOnDemand, &Way::tenure) > 0) return ways;
  // The hosts that are named rent nothing on demand, so the others come in.
  spec->spec.cluster.hosting = spec->spec.cluster.offer = {};
  return ways_to_have(sized, *spec);
}

}  // namespace

std::optional<UsageBlend> blend_for_usage(const Ledger& ledger, const JobUse& use,
                                          const BlendRequest& request, Findings& notes) {
  const auto none = [&](const std::string& why, std::string remedy) {
    notes.push_back({Severity::kInfo, "no-blend", "blend",
                     "there is no blend of commitment and on-demand, since " + why,
                     std::move(remedy)});
    return std::nullopt;
  };
  const Design* design = request.design;
  Wanted wanted = design ? Wanted{design->cluster.gpu} : most_billed(ledger);
  if (!request.gpu.empty() && request.gpu != wanted.gpu) wanted = {request.gpu};
  const bool from_jobs = !use.busy.empty();
  const RateCurve billed = billed_use(ledger, wanted.gpu);
  const RateCurve& used = from_jobs ? use.busy : billed;
  if (used.empty()) {
    if (!design && request.gpu.empty()) return std::nullopt;
    return none(fmt::format("no file shows when `{}` was in use", wanted.gpu),
                "add sacct's output, with `Start`");
  }
  if (wanted.gpu.empty())
    return none("no file names a GPU that the catalog rents", "give `--gpu` or `--design`");
  if (design && design->spec.options.prices.sunk) return none("the hardware is paid for", "");

  const std::map<double, Seconds> times = used.time_at_each_rate();
  const double peak = times.rbegin()->first;
  if (peak < 1 || peak > kMostGpus)
    return none(fmt::format("the usage peaks at {} GPUs", format_number(peak)), "");
  const Seconds observed = used.span().length();
  const Seconds horizon =
      request.horizon.value_or(design ? design->spec.goal.horizon.value_or(kYear) : kYear);
  std::vector<Way> ways = ways_for(design, wanted, static_cast<int>(peak));
  if (request.rent_only)
    std::erase_if(ways, [](const Way& way) { return way.tenure == Tenure::kOwn; });
  std::optional<Blend> blend = best_blend({repeated(times, observed, horizon)}, ways);
  if (!blend) {
    return none(fmt::format("nothing on offer can hold {} × `{}`", format_number(peak), wanted.gpu),
                "add an offer or a quote to the design's spec");
  }
  if (observed < kShortUsage) {
    notes.push_back({Severity::kInfo, "short-usage", "blend",
                     fmt::format("the blend repeats only {} of usage for {}",
                                 format_duration(observed), format_duration(horizon)),
                     "give a month or more before you commit"});
  }
  return UsageBlend{std::move(*blend), wanted.gpu, from_jobs, observed};
}

}  // namespace railyard
