#include "catalog/hardware/storage_product.h"

#include "catalog/entry_fields.h"

namespace railyard {
namespace {

constexpr KeyUnit<Usd> kInUsdPerTBMonth{"usd_per_tb_month", kUsd};

}  // namespace

Provenance price_provenance(const StorageProduct& product) {
  return provenance_of(product, product.rent_per_tb_month ? "rent_usd_per_tb_month" : "price_usd");
}

void describe(Fields& f, StorageProduct& product) {
  describe_names(f, product);
  f.field("kind", product.kind, {.required = product.capacity == Bytes{}});
  f.field("provider", product.provider, kOmitEmpty);
  f.quantity("capacity", product.capacity, kInTB, needed(product.capacity));
  f.quantity("read", product.read, kInGBPerSecond, needed(product.read));
  f.quantity("write", product.write, kInGBPerSecond, needed(product.write));
  f.field("elastic", product.elastic);
  f.field("read_iops", product.read_iops, kSomeAmount);
  f.quantity("per_client", product.per_client, kInGBPerSecond, kSomeAmount);
  f.field("min_units", product.min_units, kSomeParts);
  f.field("max_units", product.max_units, {.min = static_cast<double>(product.min_units)});
  f.field("large_step", product.large_step, kSomeParts);
  f.field("large_step_above", product.large_step_above, kPartCount);
  f.quantity("quota_rate", product.quota_rate, kInGBPerSecond, kSomeAmount);
  f.quantity("quota_capacity", product.quota_capacity, kInTB, kSomeAmount);
  f.field("rack_units", product.rack_units, kPartCount);
  f.quantity("power", product.power, kInWatts, kAnyAmount);
  f.quantity("price", product.price, kInUsd, kAnyAmount);
  f.quantity("rent", product.rent_per_tb_month, kInUsdPerTBMonth, kAnyAmount);
  describe_sources(f, product);
}

}  // namespace railyard
