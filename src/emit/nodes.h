// What several targets need to know of a design's nodes.
#pragma once

#include <string>
#include <string_view>

namespace railyard {

struct Design;

// The nodes that NVLink joins: 1 unless they are a rack's.
int nodes_per_rack(const Design& design);

bool is_rented_from_oci(const Design& design);
// The Terraform module's `placement`.
std::string_view oci_placement(const Design& design);

// One torchrun on each of `nodes`, which starts as many ranks on each.
struct JobSpread {
  int nodes = 1;
  int gpus_per_node = 1;
};

// Of the design's job, or of one on every node but the spares if it has none.
JobSpread job_spread(const Design& design);

// As the kernel spells it, and so as fstab and node_exporter do.
std::string mount_point(const std::string& path);

}  // namespace railyard
