// Looks up the names under `cluster`, and spells them as the catalog does.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "design/resolve/resolution.h"

namespace railyard {
namespace {

constexpr size_t kMostNames = 256;

// `spell` gives a name as it should be spelt, or nothing if it is none of `known`.
template <typename Spell>
void resolve_names(Resolution& resolution, std::string_view key, std::vector<std::string>& names,
                   std::string_view noun, const std::vector<std::string>& known, Spell spell) {
  std::vector<std::string> ids;
  if (names.size() > kMostNames) {
    resolution.reject(std::string(key), "too-many-choices",
                      fmt::format("`{}` lists {}, and the limit is {}", key,
                                  counted(std::ssize(names), "choice"), kMostNames),
                      "shorten the list, or leave the key out");
    names.clear();
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const std::optional<std::string> id = spell(names[i]);
    if (!id) {
      resolution.reject_name(key, i, names[i], {unknown_entry(noun, names[i], known, {})});
    } else if (std::ranges::find(ids, *id) == ids.end()) {
      ids.push_back(*id);
    }
  }
  names = std::move(ids);
}

template <typename Entry>
std::optional<std::string> id_on(const Shelf<Entry>& shelf, std::string_view name) {
  const Entry* entry = shelf.find(name);
  return entry ? std::optional(entry->id) : std::nullopt;
}

template <typename Entry>
void resolve_ids(Resolution& resolution, std::string_view key, std::vector<std::string>& names,
                 const Shelf<Entry>& shelf) {
  resolve_names(resolution, key, names, Entry::kNoun, shelf.ids(),
                [&](std::string_view name) { return id_on(shelf, name); });
}

bool means_owned(std::string_view name) {
  const std::set<std::string> words{"owned", "own", "on_prem", "onprem", "on_premises"};
  return words.contains(name_key(name));
}

void resolve_hosting(Resolution& resolution) {
  const Shelf<Provider>& providers = resolution.resolved.catalog.providers;
  std::vector<std::string> known = providers.ids();
  known.emplace_back(kOwned);
  resolve_names(resolution, "cluster.hosting", resolution.resolved.spec.cluster.hosting,
                Provider::kNoun, known, [&](std::string_view name) {
                  return means_owned(name) ? std::string(kOwned) : id_on(providers, name);
                });
}

void resolve_pricing(Resolution& resolution) {
  if (resolution.faulted("catalog")) return;  // which may have added a rate
  std::set<std::string> rates{std::string(kOwned)};
  for (const Offer& offer : resolution.resolved.catalog.offers) {
    for (const auto& [name, rate] : offer.rates) rates.insert(name);
  }
  resolve_names(resolution, "cluster.pricing", resolution.resolved.spec.cluster.pricing, "rate",
                {rates.begin(), rates.end()}, [&](std::string_view name) {
                  const auto rate = std::ranges::find(rates, name_key(name), name_key);
                  return rate == rates.end() ? std::nullopt : std::optional(*rate);
                });
}

// A measurement says nothing of any other GPU.
void keep_to_measured_gpu(Resolution& resolution, MeasuredWork& work) {
  std::vector<std::string> measured_on{work.gpu};
  resolve_ids(resolution, "model.gpu", measured_on, resolution.resolved.catalog.gpus);
  if (measured_on.empty()) return;
  work.gpu = measured_on.front();
  std::vector<std::string>& wanted = resolution.resolved.spec.cluster.gpu;
  if (!wanted.empty() && wanted != measured_on) {
    resolution.reject(
        "cluster.gpu", "unmeasured-gpu",
        fmt::format("the work was measured on `{}`, so no other GPU can be planned", work.gpu),
        "remove `cluster.gpu`, or measure the work on the GPU that you want");
  }
  wanted = measured_on;
}

void resolve_cable_map(Resolution& resolution) {
  if (resolution.resolved.spec.cluster.wiring.cable_map.empty()) return;
  if (auto rows = resolution.load("cluster.cable_map").and_then(read_cable_map)) {
    resolution.resolved.cable_map = std::move(*rows);
  } else {
    append(resolution.errors, std::move(rows.error()));
  }
}

void require_pinned_hardware(Resolution& resolution) {
  const auto any_of = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](auto key) { return resolution.attempted(key); });
  };
  if (!any_of({"cluster.gpu", "cluster.offer", "cluster.node", "quotes"})) {
    resolution.reject("cluster.gpu", "missing-key",
                      "without a `model`, the spec must say which hardware to design",
                      "give `cluster.gpu` or `cluster.offer`, or a model to choose for");
  }
  if (!any_of({"cluster.nodes", "cluster.gpus"})) {
    resolution.reject("cluster.nodes", "missing-key",
                      "without a `model`, the spec must say how large the cluster is",
                      "give `cluster.nodes` or `cluster.gpus`, or a model to size it for");
  }
}

}  // namespace

void resolve_cluster(Resolution& resolution) {
  Spec& spec = resolution.resolved.spec;
  const Catalog& catalog = resolution.resolved.catalog;
  resolve_ids(resolution, "cluster.gpu", spec.cluster.gpu, catalog.gpus);
  resolve_ids(resolution, "cluster.offer", spec.cluster.offer, catalog.offers);
  resolve_ids(resolution, "cluster.node", spec.cluster.node, catalog.nodes);
  resolve_hosting(resolution);
  resolve_pricing(resolution);
  resolve_cable_map(resolution);
  if (spec.model && spec.model->measured) keep_to_measured_gpu(resolution, *spec.model->measured);
  if (!resolution.attempted("model") && !resolution.attempted("jobs"))
    require_pinned_hardware(resolution);
}

}  // namespace railyard
