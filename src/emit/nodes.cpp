#include "emit/nodes.h"

#include <algorithm>
#include <filesystem>

#include "base/arithmetic.h"
#include "design/design.h"

namespace railyard {

int nodes_per_rack(const Design& design) {
  const NodeShape& shape = design.resolved.equipment.shape();
  return std::max(1, shape.scale_up_domain / shape.gpus);
}

bool is_rented_from_oci(const Design& design) {
  const std::optional<Offer>& offer = design.resolved.equipment.offer;
  return offer && offer->provider == "oci";
}

std::string_view oci_placement(const Design& design) {
  if (nodes_per_rack(design) > 1) return "gpu-memory-clusters";
  const NetworkKind kind = design.networks.compute.kind;
  const bool rdma = kind == NetworkKind::kRoce || kind == NetworkKind::kInfiniband;
  const int nodes = design.cluster.nodes + design.cluster.spare_nodes;
  return rdma && nodes > 1 ? "cluster-network" : "instances";
}

JobSpread job_spread(const Design& design) {
  const int gpus = design.work ? design.work->layout.gpus() : design.cluster.gpus;
  int nodes = ceil_div(gpus, design.resolved.equipment.shape().gpus);
  while (gpus % nodes != 0) ++nodes;
  return {nodes, gpus / nodes};
}

std::string mount_point(const std::string& path) {
  std::string plain = std::filesystem::path(path).lexically_normal().string();
  if (plain.size() > 1 && plain.ends_with('/')) plain.pop_back();
  return plain;
}

}  // namespace railyard
