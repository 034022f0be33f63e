#include "design/spec/cluster_choices.h"

#include "base/document/fields.h"
#include "workload/search/choice_limit.h"

namespace railyard {
namespace {

constexpr size_t kMostSizes = 256;

}  // namespace

void describe(Fields& f, ClusterChoices& cluster) {
  const Rule size{.min = 1, .max = kMostGpus, .binary_suffix = true, .omit_empty = true};
  f.field("gpu", cluster.gpu, kOmitEmpty);
  f.field("hosting", cluster.hosting, kOmitEmpty);
  f.field("offer", cluster.offer, kOmitEmpty);
  f.field("node", cluster.node, kOmitEmpty);
  f.field("region", cluster.region, kOmitEmpty);
  f.field("pricing", cluster.pricing, kOmitEmpty);
  f.field("nodes", cluster.nodes, size);
  f.field("gpus", cluster.gpus, size);
  f.field("max_gpus", cluster.max_gpus, size);
  f.field("spare_nodes", cluster.spare_nodes, {.min = 0, .max = 65'536, .omit_empty = true});
  f.field("fabric", cluster.fabric);
  describe(f, cluster.wiring);
  limit_choices(f, "region", cluster.region.size());
  limit_choices(f, "spare_nodes", cluster.spare_nodes.size());
  limit_choices(f, "nodes", cluster.nodes.size(), kMostSizes);
  limit_choices(f, "gpus", cluster.gpus.size(), kMostSizes);
}

}  // namespace railyard
