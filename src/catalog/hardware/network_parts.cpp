#include "catalog/hardware/network_parts.h"

#include "catalog/entry_fields.h"

namespace railyard {
namespace {

// Every part's `describe` ends alike.
template <typename Part>
void describe_power_and_price(Fields& f, Part& part) {
  f.quantity("power", part.power, kInWatts, kAnyAmount);
  f.quantity("price", part.price, kInUsd, kAnyAmount);
  describe_sources(f, part);
}

}  // namespace

void describe(Fields& f, Ports& ports) {
  f.field("count", ports.count, kPartCount);
  f.quantity("rate", ports.rate, kInGbps, ports.count > 0 ? needed(ports.rate) : kAnyAmount);
}

void describe_some_ports(Fields& f, std::string_view key, Ports& ports) {
  f.field(key, ports, {.required = ports.count == 0});
  if (f.has(key) && ports.count == 0) {
    f.reject(key, "out-of-range", "there must be at least one port",
             "give them as in `{count: 2, rate: 200G}`");
  }
}

void describe(Fields& f, Switch& device) {
  describe_names(f, device);
  f.field("kind", device.kind, {.required = device.ports.count == 0});
  const int ports_before = device.ports.count;
  describe_some_ports(f, "ports", device.ports);
  describe_cages(f, "cages", device.cages, ports_before, device.ports.count);
  f.field("breakout", device.breakout, {.min = 1, .max = 16});
  f.field("uplinks", device.uplinks);
  f.field("in_network_reduction", device.in_network_reduction);
  f.quantity("buffer", device.buffer, kInBytes, kSomeAmount);
  f.quantity("latency", device.latency, kInMicroseconds, kSomeAmount);
  f.field("rack_units", device.rack_units, kSomeParts);
  f.field("weight_kg", device.weight_kg, kAnyAmount);
  f.quantity("max_power", device.max_power, kInWatts, kSomeAmount);
  describe_power_and_price(f, device);
}

void describe(Fields& f, Adapter& adapter) {
  describe_names(f, adapter);
  f.field("kinds", adapter.kinds, {.required = adapter.kinds.empty()});
  describe_some_ports(f, "ports", adapter.ports);
  f.quantity("host_bandwidth", adapter.host_bandwidth, kInGBPerSecond,
             needed(adapter.host_bandwidth));
  describe_power_and_price(f, adapter);
}

void describe(Fields& f, Cable& cable) {
  describe_names(f, cable);
  f.field("medium", cable.medium, {.required = cable.reach_m == 0});
  f.quantity("max_rate", cable.max_rate, kInGbps, needed(cable.max_rate));
  f.field("reach_m", cable.reach_m, needed(cable.reach_m));
  describe_power_and_price(f, cable);
}

void describe(Fields& f, Optic& optic) {
  describe_names(f, optic);
  f.field("medium", optic.medium, {.required = optic.reach_m == 0});
  describe_some_ports(f, "ports", optic.ports);
  f.field("reach_m", optic.reach_m, needed(optic.reach_m));
  describe_power_and_price(f, optic);
}

}  // namespace railyard
