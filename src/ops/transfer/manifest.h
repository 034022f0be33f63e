// The record of a copied folder. docs/operate/checkpoints.md describes the file.
#pragma once

#include <string>
#include <string_view>

#include "ops/stored_format.h"
#include "ops/transfer/file_tree.h"

namespace railyard {

inline constexpr const char* kManifestFile = ".railyard-manifest.json";

// Tells one save of a step from another of the same step.
struct SaveIdentity {
  std::string attempt{};  // if it is given, it alone decides which files belong
  int64_t saved_us = 0;   // when the marker was written
  // Otherwise a file belongs if it was last written after the first and by the second.
  int64_t opened_us = 0;
  int64_t closed_us = 0;
};

// For one node's share of a checkpoint that is still being gathered.
struct PartDetails {
  std::string checkpoint{};  // its name
  std::string store{};       // the folder beside this record that holds the files
  int64_t seen_us = 0;       // when the node last saw them unchanged; 0 until they are copied
  bool trusted = false;      // they make a whole checkpoint, so their times do not matter
  int nodes = 0;             // the parts to wait for
  StoredFiles shards{};      // what the marker lists, with the least size of each
};

struct CopyManifest {
  StoredFiles files{};
  StoredFiles objects{};  // as an object store lists them, with its own MD5 sums
  SaveIdentity save{};
  PartDetails part{};
  std::string source{};  // a digest of where a dataset was staged from
};

std::string manifest_text(const CopyManifest& manifest);
// `place` is for messages. Fails with `bad-manifest`, also for a path that leaves the folder, or
// with `kNewerFormat`.
Result<CopyManifest> parse_manifest(std::string_view text, const std::string& place);
Result<CopyManifest> read_manifest(const std::string& path);

// The record that `prune` leaves, so that `sync` does not bring back what it removed.
struct PrunedRecord {
  int64_t through_step = -1;  // the highest that it has removed
  int64_t pruned_us = 0;      // when it last removed one
  std::string version{kStoredFormat};
};

std::string pruned_record_text(const PrunedRecord& record);
// Of one that is damaged or of another major version, only the version is kept.
PrunedRecord parse_pruned_record(std::string_view text);

}  // namespace railyard
