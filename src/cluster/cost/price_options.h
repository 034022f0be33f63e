#pragma once

#include <optional>
#include <vector>

#include "base/names.h"
#include "base/units.h"

namespace railyard {

class Fields;

// The branches of a parts list.
enum class PartGroup {
  kGpuNodes,
  kManagement,
  kComputeNetwork,
  kStorageNetwork,
  kInbandNetwork,
  kOobNetwork,
  kStorage,
  kRacks,
  kCooling,
  kSpares,
  kServices,
};

constexpr auto names_of(PartGroup /*tag*/) {
  return std::to_array<Named<PartGroup>>({{PartGroup::kGpuNodes, "GPU nodes"},
                                          {PartGroup::kManagement, "management"},
                                          {PartGroup::kComputeNetwork, "compute network"},
                                          {PartGroup::kStorageNetwork, "storage network"},
                                          {PartGroup::kInbandNetwork, "in-band network"},
                                          {PartGroup::kOobNetwork, "out-of-band network"},
                                          {PartGroup::kStorage, "storage"},
                                          {PartGroup::kRacks, "racks"},
                                          {PartGroup::kCooling, "cooling"},
                                          {PartGroup::kSpares, "spare parts"},
                                          {PartGroup::kServices, "services"}});
}

// A spec's `prices`. What is unset comes from the catalog's facility prices; the price of a
// part or of an offer is changed in the spec's `catalog`.
struct PriceOptions {
  double discount = 0;  // off the list rent of GPUs
  bool sunk = false;    // the purchase or the contract is paid for, and only running it counts
  std::optional<Seconds> life{};
  std::optional<double> utilisation{};  // the share of its life in which an owned cluster works
  std::optional<double> interest_per_year{};
  std::optional<Usd> electricity_per_kwh{};
  std::optional<Usd> colocation_per_kw_month{};
  std::optional<Usd> staff_per_year{};  // one engineer
  // A host's flat fee, in place of colocation, electricity, support and staff.
  std::optional<Usd> operations_per_node_year{};

  // Shares of the hardware's price.
  std::optional<double> support_per_year{};
  std::optional<double> installation{};
  std::optional<double> resale{};

  std::optional<double> spare_parts{};  // a share of the switches, cables and optics in use
  std::vector<PartGroup> leave_out{};   // what the buyer has already: listed, and not counted
};

void describe(Fields& f, PriceOptions& options);

}  // namespace railyard
