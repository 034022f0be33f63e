// An item of a spec's `quotes`: a vendor's offer as it comes; docs/quotes.md describes each key.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"
#include "catalog/network_profile.h"
#include "design/spec/when.h"

namespace railyard {

class Fields;

// A quote becomes an offer whose id is its name, with this one rate.
inline constexpr std::string_view kQuotedRate = "quoted";
inline constexpr size_t kMostQuotes = 50;

struct Quote {
  std::string name{};
  std::string offer{};  // of the catalog; or else
  std::string gpu{};

  // Exactly one of these is set.
  std::optional<Usd> per_gpu_hour{};
  std::optional<Usd> per_node_hour{};
  std::optional<Usd> per_node_month{};
  std::optional<double> discount{};  // off the offer's `list_rate`
  std::string list_rate{};           // empty: on demand

  std::optional<Seconds> term{};  // absent: paid by the hour
  std::optional<int> min_nodes{};
  std::optional<int> max_nodes{};
  double prepaid_share = 0;  // of the term's rent; or else
  Usd prepaid{};
  Usd credits{};
  std::optional<When> credits_expire{};  // a duration counts from `start`
  std::optional<When> start{};           // a duration counts from day 0
  std::string region{};

  // What is absent is as in the offer, or in the usual server for the GPU.
  std::optional<int> gpus_per_node{};
  std::optional<NetworkKind> network{};
  std::optional<BytesPerSecond> node_bandwidth{};
  std::optional<double> oversubscription{};
  std::optional<int> nonblocking_nodes{};

  Bytes included_storage{};  // of the file system
  Bytes included_egress{};
  std::optional<Usd> egress_per_tb{};
  int free_spares = 0;                   // nodes that stand by at no charge
  std::optional<double> availability{};  // of a node, as promised

  // Set by resolving the spec, and not written.
  Seconds start_delay{};
  std::optional<Seconds> credit_window{};  // from the start; absent: they never expire
};

void describe(Fields& f, Quote& quote);

}  // namespace railyard
