// Turns each quote into an offer of the catalog.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "design/resolve/resolution.h"

namespace railyard {
namespace {

constexpr size_t kLongestName = 60;

class QuoteResolver {
 public:
  QuoteResolver(Resolution& resolution, size_t index)
      : resolution_(resolution),
        catalog_(resolution.resolved.catalog),
        quote_(resolution.resolved.spec.quotes[index]),
        path_(fmt::format("quotes.{}.", index)) {}

  void resolve() {
    const size_t errors_before = resolution_.errors.size();
    check_name();
    settle_dates();
    std::optional<Offer> offer = quote_.offer.empty() ? usual_offer() : named_offer();
    if (!offer) return;
    fit_network(*offer);
    fit_sizes(*offer);
    const Rate rate = rate_of(*offer);
    if (resolution_.errors.size() > errors_before) return;
    offer->id = offer->name = quote_.name;
    offer->aliases.clear();
    offer->rates = {{std::string(kQuotedRate), rate}};
    offer->sources.push_back({.grade = Grade::kUser, .figures = {"rates.quoted.usd_per_gpu_hour"}});
    if (!quote_.region.empty()) offer->regions = {quote_.region};
    catalog_.offers.put(std::move(*offer));
  }

 private:
  void reject(std::string_view key, std::string code, std::string message, std::string remedy) {
    resolution_.reject(path_ + std::string(key), std::move(code), std::move(message),
                       std::move(remedy));
  }

  template <typename Entry>
  const Entry* look_up(const Shelf<Entry>& shelf, std::string_view key, std::string& name) {
    const Entry* entry = shelf.find(name);
    if (entry) {
      name = entry->id;
    } else {
      const Finding unknown = unknown_entry(Entry::kNoun, name, shelf.ids(), {});
      reject(key, unknown.code, unknown.message, unknown.remedy);
    }
    return entry;
  }

  void check_name() {
    const std::string& name = quote_.name;
    if (trim(name).empty() || name.size() > kLongestName || printable(name) != name ||
        name.find('\n') != std::string::npos || name_key(name) == kOwned) {
      reject("name", "bad-name", fmt::format("a quote cannot be called `{}`", abbreviate(name)),
             fmt::format("give the vendor's name, on one line of at most {} bytes", kLongestName));
    } else if (catalog_.offers.find(name)) {
      reject("name", "duplicate-name", fmt::format("another quote or offer is called `{}`", name),
             "give each quote a name of its own");
    }
  }

  Seconds since_day_zero(std::string_view key, Seconds date) {
    const std::optional<Seconds>& day_zero = resolution_.resolved.spec.goal.start;
    if (!day_zero && !resolution_.faulted("goal.start")) {
      reject(key, "missing-key", "a date needs `goal.start`, the date of day 0",
             "set `goal.start`, or give a time such as `6 weeks`");
    }
    return date - day_zero.value_or(date);
  }

  void settle_dates() {
    if (const std::optional<When>& start = quote_.start) {
      const Seconds delay = start->is_date ? since_day_zero("start", start->time) : start->time;
      quote_.start_delay = std::max(Seconds{}, delay);
    }
    if (const std::optional<When>& end = quote_.credits_expire) {
      const Seconds window = end->is_date
                                 ? since_day_zero("credits_expire", end->time) - quote_.start_delay
                                 : end->time;
      quote_.credit_window = std::max(Seconds{}, window);
    }
  }

  std::optional<Offer> named_offer() {
    const Offer* offer = look_up(catalog_.offers, "offer", quote_.offer);
    return offer ? std::optional(*offer) : std::nullopt;
  }

  // A vendor that the catalog lacks is taken to charge for storage as its first provider does, so
  // that a quote gains nothing by being silent on it.
  std::string provider_id() {
    if (const Provider* known = catalog_.providers.find(quote_.name)) return known->id;
    Provider provider;
    provider.id = provider.name = quote_.name;
    provider.file_systems = catalog_.providers.front().file_systems;
    provider.object_store = catalog_.providers.front().object_store;
    catalog_.providers.put(std::move(provider));
    return quote_.name;
  }

  std::optional<Offer> usual_offer() {
    if (!look_up(catalog_.gpus, "gpu", quote_.gpu)) return std::nullopt;
    const auto has_gpu = [&](const auto& each) { return each.shape.gpu == quote_.gpu; };
    Offer offer;
    if (const auto node = std::ranges::find_if(catalog_.nodes, has_gpu);
        node != catalog_.nodes.end()) {
      offer.shape = node->shape;
    } else if (const auto rented = std::ranges::find_if(catalog_.offers, has_gpu);
               rented != catalog_.offers.end()) {
      offer.shape = rented->shape;
    } else {
      reject("gpu", "no-such-cluster", fmt::format("the catalog has no node of `{}`", quote_.gpu),
             "describe one under `catalog.offers`, and name it as the quote's `offer`");
      return std::nullopt;
    }
    offer.provider = provider_id();
    if (offer.shape.compute.count > 0) offer.network = NetworkKind::kInfiniband;
    return offer;
  }

  void fit_network(Offer& offer) {
    Ports& ports = offer.shape.compute;
    offer.network = quote_.network.value_or(offer.network);
    offer.oversubscription = quote_.oversubscription.value_or(offer.oversubscription);
    offer.nonblocking_nodes = quote_.nonblocking_nodes.value_or(offer.nonblocking_nodes);
    // Without a stated block, nothing is promised beyond one node.
    if (offer.oversubscription > 1 && offer.nonblocking_nodes == 0) offer.nonblocking_nodes = 1;
    if (offer.network != NetworkKind::kInfiniband) offer.in_network_reduction = false;
    if (offer.network == NetworkKind::kNone) {
      ports = {};
      if (!quote_.node_bandwidth) return;
      reject("node_bandwidth", "missing-key", "the quote has a bandwidth but no cluster network",
             "give its kind, such as `network: infiniband`");
    } else if (quote_.node_bandwidth) {
      ports.count = std::max(ports.count, 1);
      ports.rate = *quote_.node_bandwidth / ports.count;
    } else if (ports.count == 0) {
      reject("network", "missing-key", "the quote has a cluster network but no speed for it",
             "give that of one node, such as `node_bandwidth: 3.2 Tb/s`");
    }
  }

  void fit_sizes(Offer& offer) {
    NodeShape& shape = offer.shape;
    if (const int gpus = quote_.gpus_per_node.value_or(shape.gpus); gpus != shape.gpus) {
      if (shape.scale_up_domain == shape.gpus) shape.scale_up_domain = gpus;
      shape.gpus = gpus;
      if (gpus % shape.scale_up_domain != 0 && shape.scale_up_domain % gpus != 0) {
        reject("gpus_per_node", "bad-domain",
               fmt::format("a scale-up domain of {} GPUs cannot be made from nodes of {}",
                           shape.scale_up_domain, gpus),
               "leave `gpus_per_node` out");
      }
    }
    if (quote_.max_nodes) offer.max_nodes = quote_.max_nodes;
    offer.min_nodes = quote_.min_nodes.value_or(
        std::min(offer.min_nodes, offer.max_nodes.value_or(offer.min_nodes)));
    if (offer.max_nodes && *offer.max_nodes < offer.min_nodes) offer.max_nodes = offer.min_nodes;
  }

  UsdPerSecond list_price(const Offer& offer) {
    const std::string wanted = quote_.list_rate.empty() ? "on-demand" : quote_.list_rate;
    std::vector<std::string> names;
    for (const auto& [name, rate] : offer.rates) {
      if (name_key(name) == name_key(wanted)) return rate.per_gpu;
      names.push_back(name);
    }
    if (names.empty()) {
      reject("discount", "missing-key", "a discount needs a list price to come off",
             "name an `offer` in place of the `gpu`, or give `per_gpu_hour`");
    } else {
      reject("list_rate", "unknown-rate",
             fmt::format("`{}` has no rate `{}` to discount", offer.id, abbreviate(wanted)),
             "set `list_rate` to " + list_in_words(names, "or"));
    }
    return {};
  }

  Rate rate_of(const Offer& offer) {
    Rate rate;
    const int gpus = offer.shape.gpus;
    if (quote_.per_gpu_hour) rate.per_gpu = *quote_.per_gpu_hour / kHour;
    if (quote_.per_node_hour) rate.per_gpu = *quote_.per_node_hour / kHour / gpus;
    if (quote_.per_node_month) rate.per_gpu = *quote_.per_node_month / kMonth / gpus;
    if (quote_.discount) rate.per_gpu = (1 - *quote_.discount) * list_price(offer);
    if (quote_.term) {
      rate.pricing = Pricing::kReserved;
      rate.term = *quote_.term;
    }
    return rate;
  }

  Resolution& resolution_;
  Catalog& catalog_;
  Quote& quote_;
  std::string path_;
};

}  // namespace

void resolve_quotes(Resolution& resolution) {
  // A quote that could not be read is missing from the list, which would misplace the errors.
  if (resolution.faulted("quotes")) return;
  const size_t count = resolution.resolved.spec.quotes.size();
  if (count > kMostQuotes) {
    resolution.reject("quotes", "too-many-quotes",
                      fmt::format("there are {} quotes, and the most is {}", count, kMostQuotes),
                      "compare them in groups");
    return;
  }
  for (size_t i = 0; i < count; ++i) QuoteResolver(resolution, i).resolve();
}

void admit_quotes(Resolution& resolution) {
  Spec& spec = resolution.resolved.spec;
  std::vector<std::string>& offers = spec.cluster.offer;
  const auto listed = [&](const std::string& id) { return std::ranges::count(offers, id) > 0; };
  const bool only_quotes = !spec.model && !resolution.attempted("jobs") && offers.empty() &&
                           spec.cluster.gpu.empty() && spec.cluster.node.empty();
  for (const Quote& quote : spec.quotes) {
    if ((only_quotes || listed(quote.offer)) && !listed(quote.name)) offers.push_back(quote.name);
  }
}

}  // namespace railyard
