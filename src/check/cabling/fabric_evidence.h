// All that the files say of the fabric, read once.
#pragma once

#include <span>
#include <vector>

#include "check/verify/evidence.h"
#include "readers/fabric/lldp.h"
#include "readers/infiniband/fabric_dump.h"
#include "readers/infiniband/ibstat.h"
#include "readers/infiniband/port_counters.h"

namespace railyard {

template <typename Content>
struct FromFile {
  const EvidenceFile* file;
  Content content;
};

// A host's name comes from the lines' prefix, or else from a path such as `nodes/HOST/ibstat.txt`.
struct FabricEvidence {
  std::vector<FabricDump> dumps;  // those of `ibnetdiscover` first
  std::vector<FromFile<HostNeighbours>> neighbours;
  std::vector<FromFile<HostAdapters>> adapters;
  std::vector<FromFile<CounterReport>> counters;
  Findings unreadable;
};

FabricEvidence read_fabric_evidence(std::span<const EvidenceFile> files);

// Sets of dumps in which no subnet comes twice. Each is a view of the fabric by one tool or at one
// time, and is judged by itself.
std::vector<std::vector<const FabricDump*>> views_among(
    const std::vector<const FabricDump*>& dumps);

}  // namespace railyard
