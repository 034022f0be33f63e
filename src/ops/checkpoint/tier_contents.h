// What a tier holds, by name alone, and the trackers by which frameworks find their newest save.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/transfer/file_store.h"
#include "ops/transfer/manifest.h"

namespace railyard {

enum class CheckpointFamily {
  kPyTorch,    // `step-N` or `step_N`, finished by its `.metadata`
  kMegatron,   // `iter_N`, finished by `latest_checkpointed_iteration.txt`
  kDeepSpeed,  // `global_stepN`, finished by `latest`
};

// A whole checkpoint has this after its name while it takes the place of another of its step.
inline constexpr std::string_view kReplacementSuffix = ".replacement";
inline constexpr const char* kPrunedFile = ".railyard-pruned.json";
// These are followed by a step's number. No name of ours holds `step-N`, which torchtitan would
// count as a checkpoint.
inline constexpr std::string_view kIncomingPrefix = ".railyard-incoming-";
inline constexpr std::string_view kLockPrefix = ".railyard-lock-";
inline constexpr std::string_view kSetAsidePrefix = ".railyard-set-aside-";

struct CheckpointName {
  std::string folder;
  std::string name;  // the same, without `kReplacementSuffix`
  CheckpointFamily family = CheckpointFamily::kPyTorch;
  int64_t step = 0;
  bool is_link = false;
};

std::optional<CheckpointName> parse_checkpoint_name(std::string_view folder);
// The number that follows `prefix`, up to the end or a hyphen.
std::optional<int64_t> step_after(std::string_view prefix, std::string_view name);

struct TierContents {
  bool exists = false;
  std::vector<CheckpointName> checkpoints;  // the highest step first
  std::vector<std::string> own_names;       // of what railyard keeps there
  std::optional<int64_t> megatron;          // the steps that the trackers name
  std::optional<int64_t> deepspeed;

  const CheckpointName* find(std::string_view folder) const;
  std::optional<int64_t> tracked(CheckpointFamily family) const;
};

Result<TierContents> read_tier(const FileStore& tier);
// The same, but it may leave out the other checkpoints, so that its time does not grow with them.
Result<TierContents> read_tier_for(const FileStore& tier, const std::string& name);

// Makes the family's tracker name this checkpoint. Unless `even_if_older`, it stays if it names a
// later one that is there.
Result<void> point_tracker_at(const FileStore& tier, const CheckpointName& name,
                              bool even_if_older = false);

// The lock of whoever changes a step's folder, and of whoever copies from it.
std::string writing_lock(const FileStore& tier, int64_t step);
std::string reading_lock(const FileStore& tier, int64_t step);

// Renames a local folder to where no framework looks.
Result<void> set_aside(const FileStore& tier, const CheckpointName& name);

// What `prune` has removed from the tier. A record that is absent or damaged says that nothing was.
Result<PrunedRecord> read_pruned_record(const FileStore& tier, const TierContents& contents);

}  // namespace railyard
