#include "planner/calibration/measured_collectives.h"

#include <algorithm>

#include "planner/calibration/table_rows.h"
#include "workload/layout.h"

namespace railyard {
namespace {

enum class Reduction { kUnknown, kNone, kNvSwitch, kNetwork };

constexpr auto names_of(Reduction /*tag*/) {
  return std::to_array<Named<Reduction>>({{Reduction::kUnknown, "unknown"},
                                          {Reduction::kNone, "none"},
                                          {Reduction::kNvSwitch, "nvls_default"},
                                          {Reduction::kNvSwitch, "nvls"},
                                          {Reduction::kNetwork, "ib_sharp"},
                                          {Reduction::kNetwork, "sharp"}});
}

// A GPU that is sold in racks has the rack's domain; any other has its node's.
int usual_domain(const Catalog& catalog, const Gpu& gpu, int gpus_per_node) {
  for (const Node& node : catalog.nodes) {
    if (node.shape.gpu == gpu.id && node.rack) return node.shape.scale_up_domain;
  }
  return gpus_per_node;
}

std::optional<Gpu> read_gpu(Fields& f, const Reading& row, const Catalog& catalog,
                            Findings& warnings) {
  std::string name;
  f.field("gpu", name, kRequired);
  Result<Gpu> gpu = catalog.gpus.look_up(name, locate(row.value, "gpu"));
  if (gpu) return *gpu;
  Finding warning = gpu.error().front();
  warning.message += ", so its rows have no prediction";
  warn_once(std::move(warning), warnings);
  return std::nullopt;
}

MeasuredCollective read_collective(const Reading& row, const Catalog& catalog, Findings& warnings) {
  Fields f(row);
  MeasuredCollective measured;
  NetworkProfile network;
  int nodes = 1;
  Reduction reduction = Reduction::kUnknown;
  f.field("nodes", nodes, {.required = true, .min = 1, .max = kMostGpus});
  f.field("gpus_per_node", network.gpus_per_node, {.min = 1, .max = kMostDegree});
  f.field("in_network_reduction", reduction);
  f.field("collective", measured.collective, kRequired);
  f.quantity_as("bytes", measured.size, kByte, {.required = true, .min = 0, .max = 1e15});
  f.quantity("time", measured.time, kInMicroseconds, kPositive);
  measured.gpus = nodes * network.gpus_per_node;
  measured.switch_reduction = reduction != Reduction::kNone;
  network.in_network_reduction = reduction == Reduction::kNetwork;
  if (std::optional<Gpu> gpu = read_gpu(f, row, catalog, warnings)) {
    network.scale_up_domain = usual_domain(catalog, *gpu, network.gpus_per_node);
    read_network(f, measured.gpus, network);
    measured.platform = {std::move(*gpu), network};
  }
  f.report_unknown_keys();
  return measured;
}

}  // namespace

Result<std::vector<MeasuredCollective>> read_collectives(const Source& source,
                                                         const Catalog& catalog,
                                                         Findings& warnings) {
  return read_rows<MeasuredCollective>(
      source, {"gpu", "nodes", "collective", "bytes"}, warnings,
      [&](const Reading& row) { return read_collective(row, catalog, warnings); });
}

bool lists_collectives(const Source& source) {
  return parse_table(source, {"collective", "bytes"}).has_value();
}

std::optional<Seconds> predict(const MeasuredCollective& row, const Calibration& calibration) {
  if (!row.platform) return std::nullopt;
  Collectives collectives(*row.platform, calibration);
  if (!row.switch_reduction) collectives.forgo_switch_reduction();
  return collectives.time(row.collective, {.ranks = row.gpus}, row.size);
}

}  // namespace railyard
