#include "catalog/hardware/node.h"

#include <fmt/core.h>

#include "catalog/entry_fields.h"

namespace railyard {
namespace {

void check_domain(Fields& f, const NodeShape& shape) {
  if (shape.gpus < 1 || shape.scale_up_domain < 1) return;
  if (shape.gpus % shape.scale_up_domain == 0 || shape.scale_up_domain % shape.gpus == 0) return;
  f.reject("scale_up_domain", "bad-domain",
           fmt::format("a scale-up domain of {} GPUs cannot be made from nodes of {}",
                       shape.scale_up_domain, shape.gpus),
           "give a `scale_up_domain` that divides `gpus` or is a multiple of it");
}

}  // namespace

NetworkProfile network_profile(const NodeShape& shape, NetworkKind kind) {
  const bool connected = kind != NetworkKind::kNone && shape.compute.count > 0;
  return {.gpus_per_node = shape.gpus,
          .scale_up_domain = shape.scale_up_domain,
          .kind = connected ? kind : NetworkKind::kNone,
          .node_bandwidth = connected ? shape.compute.total() : BytesPerSecond{}};
}

void describe(Fields& f, NodeShape& shape) {
  const bool one_domain = shape.scale_up_domain == shape.gpus;
  f.field("gpu", shape.gpu, needed(shape.gpu));
  f.field("gpus", shape.gpus, {.min = 1, .max = 1024});
  // Else a node cut down to four GPUs would appear to share NVLink with its neighbour.
  if (one_domain && f.has("gpus")) shape.scale_up_domain = shape.gpus;
  f.field("scale_up_domain", shape.scale_up_domain, kSomeParts);
  f.field("compute", shape.compute);
  describe_some_ports(f, "front_end", shape.front_end);
  f.field("cores", shape.cores, kPartCount);
  f.quantity("ram", shape.ram, kInGiB, kAnyAmount);
  f.field("nvme_drives", shape.nvme_drives, kPartCount);
  f.quantity("nvme_capacity", shape.nvme_capacity, kInTB, kAnyAmount);
  f.field("nvme", shape.nvme);
  f.quantity("power", shape.power, kInKilowatts, needed(shape.power));
  check_domain(f, shape);
}

void describe(Fields& f, RackSystem& rack) {
  f.field("nodes", rack.nodes, needed(rack.nodes, kSomeParts));
  f.field("switch_trays", rack.switch_trays, kPartCount);
  f.field("rack_units", rack.rack_units, needed(rack.rack_units, kSomeParts));
  f.field("weight_kg", rack.weight_kg, kAnyAmount);
  f.quantity("power", rack.power, kInKilowatts, needed(rack.power));
  f.quantity("peak_power", rack.peak_power, kInKilowatts, kSomeAmount);
}

void describe(Fields& f, Node& node) {
  describe_names(f, node);
  const int ports_before = node.shape.compute.count;
  describe(f, node.shape);
  f.field("cpu", node.cpu, kOmitEmpty);
  f.field("adapter", node.adapter, kOmitEmpty);
  describe_cages(f, "compute_cages", node.compute_cages, ports_before, node.shape.compute.count);
  f.field("rack_units", node.rack_units, needed(node.rack_units, kSomeParts));
  f.field("weight_kg", node.weight_kg, kAnyAmount);
  f.field("max_per_rack", node.max_per_rack, kPartCount);
  f.field("cooling", node.cooling);
  f.field("liquid_share", node.liquid_share, kFraction);
  f.field("airflow_cfm", node.airflow_cfm, kSomeAmount);
  f.field("rack", node.rack);
  f.quantity("price", node.price, kInUsd, kAnyAmount);
  describe_sources(f, node);
}

}  // namespace railyard
