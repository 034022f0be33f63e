#include "catalog/market/facility_prices.h"

#include "catalog/entry_fields.h"

namespace railyard {

void describe(Fields& f, FacilityPrices& prices) {
  // A new entry gives every figure, so that none is silently zero; `like` spares the typing.
  const bool is_new = prices.life == Seconds{};
  const Rule amount{.required = is_new, .min = 0, .max = kAnyAmount.max};
  const Rule share{.required = is_new, .min = 0, .max = 1};
  const Rule pue{.required = is_new, .min = 1, .max = 3};
  describe_names(f, prices);
  describe_money(f, "electricity_usd_per_kwh", prices.electricity_per_kwh, amount);
  describe_money(f, "colocation_usd_per_kw_month", prices.colocation_per_kw_month, amount);
  f.quantity("rack", prices.rack, kInUsd, amount);
  f.quantity("pdu", prices.pdu, kInUsd, amount);
  f.quantity("cdu", prices.cdu, kInUsd, amount);
  f.quantity("rear_door", prices.rear_door, kInUsd, amount);
  f.quantity("immersion_tank", prices.immersion_tank, kInUsd, amount);
  f.quantity("management_server", prices.management_server, kInUsd, amount);
  f.field("spare_parts", prices.spare_parts, share);
  f.field("installation", prices.installation, share);
  f.field("idle_power", prices.idle_power, share);
  f.field("pue_air", prices.pue_air, pue);
  f.field("pue_liquid", prices.pue_liquid, pue);
  f.field("support_per_year", prices.support_per_year, share);
  describe_money(f, "staff_usd_per_year", prices.staff_per_year, amount);
  f.field("nodes_per_engineer", prices.nodes_per_engineer, {.required = is_new, .min = 1});
  f.quantity("life", prices.life, kInYears, {.required = is_new, .min = 0.25, .max = 50});
  f.field("utilisation", prices.utilisation, {.required = is_new, .positive = true, .max = 1});
  f.field("interest_per_year", prices.interest_per_year, share);
  f.field("resale", prices.resale, share);
  describe_sources(f, prices);
}

}  // namespace railyard
