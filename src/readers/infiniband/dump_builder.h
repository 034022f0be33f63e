// Gathers a fabric dump from lines that each give a link as one of its ends sees it.
#pragma once

#include <unordered_map>

#include "readers/infiniband/fabric_dump.h"

namespace railyard {

class DumpBuilder {
 public:
  DumpBuilder(const TextStream& text, std::string_view tool);

  // The index of the node that `key` stands for, which is new if need be.
  int node_for(std::string_view key);
  IbNode& node(int index) { return dump_.nodes[index]; }
  const FabricDump& dump() const { return dump_; }

  // `link.a` is the end whose line this is. Fails if either port leads elsewhere.
  Result<void> connect(const IbLink& link);
  // Notes the last line, if it is a tool's warning that a node did not answer.
  void note_warning(std::string_view line);
  // Marks the dump as an excerpt if a link is listed from one end only.
  void expect_both_ends();

  // For a reader to ask after each line. `pending` counts what it has not yet handed over.
  Result<void> check_size(size_t pending = 0) const;
  // Ends a run. What follows is another.
  void end_run();
  Result<std::vector<FabricDump>> finish() &&;

 private:
  const TextStream& text_;
  std::string_view tool_;
  FabricDump dump_;
  std::unordered_map<std::string, int> by_key_;
  std::unordered_map<int64_t, int> by_port_;
  std::vector<FabricDump> runs_;
  size_t earlier_entries_ = 0;  // of `runs_`
};

}  // namespace railyard
