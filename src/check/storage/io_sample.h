// A storage benchmark's result, placed in the design; docs/check/storage.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/verify/check.h"
#include "readers/benchmarks/storage/io_benchmarks.h"

namespace railyard {

struct IoSample {
  IoResult result;
  std::string_view tool;
  bool shared = false;        // of the file system, and not of a node's own drives
  std::optional<int> node{};  // absent for IOR's total of many

  // Small or random requests measure IOPS, and say little of throughput.
  bool streams() const { return result.request <= Bytes() || result.request >= 120 * kKiB; }
};

// The clients' results together against the floor and the need. Returns their share of the
// floor, if both are known.
std::optional<double> judge_file_system(const Design& design, std::span<const IoSample> samples,
                                        bool writes, std::vector<Fault>& faults);

// Each node's results against its peers', and against its share of the tier.
void judge_storage_nodes(const Examination& examination, std::span<const IoSample> samples,
                         std::vector<Fault>& faults);

}  // namespace railyard
