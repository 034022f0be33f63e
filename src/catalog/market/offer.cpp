#include "catalog/market/offer.h"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/entry_fields.h"

namespace railyard {
namespace {

constexpr KeyUnit<Usd> kInUsdPerTB{"usd_per_tb", kUsd};
constexpr KeyUnit<Usd> kInUsdPerHour{"usd_per_hour", kUsd};

// Ports without a network, or a network without ports, would silently mean one node only.
void check_network(Fields& f, const Offer& offer) {
  const bool has_ports = offer.shape.compute.count > 0;
  if (offer.network != NetworkKind::kNone && !has_ports) {
    f.reject("network", "missing-key", "the offer has a cluster network but no ports on it",
             "give the ports of one node, such as `compute: {count: 8, rate: 400G}`");
  } else if (offer.network == NetworkKind::kNone && has_ports && f.has("compute") &&
             !f.has("network")) {
    f.reject("compute", "missing-key", "the offer has compute ports but no cluster network",
             "give its kind, such as `network: infiniband`");
  }
}

}  // namespace

NetworkProfile network_profile(const Offer& offer) {
  NetworkProfile profile = network_profile(offer.shape, offer.network);
  profile.nonblocking_nodes = offer.nonblocking_nodes;
  profile.oversubscription = offer.oversubscription;
  profile.in_network_reduction = offer.in_network_reduction;
  return profile;
}

std::optional<int> most_nodes(const Offer& offer) {
  if (network_profile(offer).kind != NetworkKind::kNone) return offer.max_nodes;
  const int domain_nodes = std::max(1, offer.shape.scale_up_domain / offer.shape.gpus);
  return std::min(domain_nodes, offer.max_nodes.value_or(domain_nodes));
}

Provenance rate_provenance(const Offer& offer, std::string_view rate) {
  return provenance_of(offer, fmt::format("rates.{}.usd_per_gpu_hour", rate));
}

void describe(Fields& f, Provider& provider) {
  describe_names(f, provider);
  f.field("file_systems", provider.file_systems, kOmitEmpty);
  f.field("object_store", provider.object_store, kOmitEmpty);
  f.quantity("egress", provider.egress_per_tb, kInUsdPerTB, kAnyAmount);
  f.quantity("free_egress", provider.free_egress, kInTB, kAnyAmount);
  f.quantity("interconnect_egress", provider.interconnect_egress_per_tb, kInUsdPerTB, kAnyAmount);
  f.quantity("interconnect_port", provider.interconnect_port_per_hour, kInUsdPerHour, kAnyAmount);
  describe_sources(f, provider);
}

void describe(Fields& f, Rate& rate) {
  f.field("pricing", rate.pricing, {.required = rate.per_gpu == UsdPerSecond{}});
  constexpr UsdPerSecond kUsdPerHour = kUsd / kHour;
  Usd hourly = rate.per_gpu / kUsdPerHour * kUsd;
  describe_money(f, "usd_per_gpu_hour", hourly, needed(hourly));
  if (f.has("usd_per_gpu_hour")) rate.per_gpu = hourly / kUsd * kUsdPerHour;
  f.quantity("term", rate.term, kInDays,
             rate.pricing == Pricing::kReserved ? needed(rate.term, {.min = 1, .max = 36'500})
                                                : kAnyAmount);
  f.quantity("longest_term", rate.longest_term, kInDays,
             {.positive = true, .min = rate.term / kDay});
  f.field("min_gpus", rate.min_gpus, {.min = 0, .max = 1e7});
}

void describe(Fields& f, Offer& offer) {
  describe_names(f, offer);
  f.field("provider", offer.provider, needed(offer.provider));
  describe(f, offer.shape);
  f.field("network", offer.network);
  f.field("nonblocking_nodes", offer.nonblocking_nodes, kPartCount);
  f.field("oversubscription", offer.oversubscription, {.min = 1, .max = 1000});
  f.field("in_network_reduction", offer.in_network_reduction);
  f.field("min_nodes", offer.min_nodes, kSomeParts);
  f.field("max_nodes", offer.max_nodes, {.min = static_cast<double>(offer.min_nodes)});
  f.field("regions", offer.regions, kOmitEmpty);
  f.field("rates", offer.rates, {.required = offer.rates.empty()});
  describe_sources(f, offer);
  check_network(f, offer);
}

}  // namespace railyard
