// Whether a checkpoint's folder is whole. docs/operate/checkpoints.md gives the rules.
#pragma once

#include <optional>
#include <string>

#include "ops/checkpoint/tier_contents.h"
#include "ops/transfer/manifest.h"

namespace railyard {

inline constexpr const char* kMarkerFile = ".metadata";

enum class Wholeness {
  kWhole,
  kUnfinished,   // nothing here says that the save ended; another node may know
  kLacksShards,  // the save ended, and they are lost or on other nodes
  kDamaged,
};

struct InspectedCheckpoint {
  CheckpointName name;
  Wholeness state = Wholeness::kUnfinished;
  std::string why{};  // it is not whole
  // The user's files, with the manifest's times and checksums where it has them.
  StoredFiles files{};
  StoredFiles shards{};  // that the marker lists; none if it is opaque, or there is a manifest
  std::optional<CopyManifest> manifest{};
  int64_t saved_us = 0;
  std::string fingerprint{};  // of the listing
  int64_t touched_us = 0;     // the latest change to any file
  bool is_ours = false;       // railyard put it there
  bool is_flagged = false;    // by an upload or a removal that has not ended

  bool is_whole() const { return state == Wholeness::kWhole; }
  // A folder may have a checkpoint's name and hold something else, which is not ours to remove.
  bool looks_like_a_save() const;
};

// Judges by names, sizes and the marker, and on a remote by its own checksums. Fails only where it
// cannot tell.
Result<InspectedCheckpoint> inspect_checkpoint(const FileStore& tier, const TierContents& contents,
                                               const CheckpointName& name);
Result<InspectedCheckpoint> inspect_listing(const FileStore& tier, const TierContents& contents,
                                            const CheckpointName& name, const StoredFiles& listing);

// Of the files, every `of`th from `index`: so that nodes can divide the reading.
struct FileShare {
  int index = 0;
  int of = 1;
};

// Reads a local checkpoint that has a manifest, and marks it as damaged if a checksum differs.
Result<void> verify_checkpoint(const FileStore& tier, InspectedCheckpoint& checkpoint,
                               FileShare share = {});

// Why `files` fall short of `expected`, or nothing. With `exactly`, a longer file does too.
std::string shortfall(const StoredFiles& expected, const StoredFiles& files, bool exactly);

// A warning that a checkpoint that is not whole was passed over.
Finding passed_over(const FileStore& tier, const InspectedCheckpoint& checkpoint);

}  // namespace railyard
