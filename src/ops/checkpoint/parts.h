// A checkpoint on its way into a local tier. Each node copies its files into a part of its own,
// and writes a record of them. The part whose node has the marker is the lead. Once the parts hold
// all that the lead lists, any node links them into one folder and renames that into place.
//
//   .railyard-incoming-STEP/NODE.json, NODE.lead.json    the records
//                           NODE-FINGERPRINT/            the files; other content gets another name
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ops/checkpoint/inspection.h"

namespace railyard {

struct CheckpointPart {
  std::string node;
  bool is_lead = false;
  CopyManifest record{};
};

// Whether a file that a node holds was written by this save, as far as times can tell.
bool belongs_to(const SaveIdentity& save, const StoredFile& file);

// Which part gives which file.
struct PartChoice {
  std::vector<std::pair<const CheckpointPart*, StoredFile>> files{};
  std::string lacking{};  // why they are not enough yet
};

PartChoice choose_files(const CheckpointPart& lead, const std::vector<CheckpointPart>& others);

class IncomingFolder {
 public:
  IncomingFolder(const FileStore& tier, int64_t step);

  std::string path(std::string_view inside) const;
  // Those of the leads, or those of the others. Fails if one is of a newer format.
  Result<std::vector<CheckpointPart>> read(bool leads) const;
  std::optional<CheckpointPart> read_own(const std::string& node, bool is_lead) const;
  // Fails if the node has a record of a newer format, which `write` and `remove` would destroy.
  Result<void> check_own(const std::string& node) const;
  Result<void> write(const CheckpointPart& part) const;
  // Removes what the node has here, but for its lock and the part with the store `except`.
  void remove(const std::string& node, std::string_view except = "") const;
  void remove_if_empty() const;

  // Publishes the checkpoint if it is complete, and returns what it lacks if not. `replaced` is the
  // fingerprint of what the tier was seen to hold under its name.
  Result<std::string> assemble(const CheckpointName& name, const CheckpointPart& lead,
                               const std::string& node, const std::string& replaced) const;

 private:
  std::string record_path(const std::string& node, bool is_lead) const;
  Result<std::vector<std::string>> nodes_with_records(bool leads) const;
  Result<std::optional<CheckpointPart>> read_record(const std::string& node, bool is_lead) const;
  void remove_files(const std::set<std::string>& nodes, std::string_view except) const;
  Result<std::string> link_together(const CheckpointPart& lead, const PartChoice& choice,
                                    const std::string& node) const;

  const FileStore& tier_;
  int64_t step_;
  std::string folder_;
};

}  // namespace railyard
