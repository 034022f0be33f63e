// Copies the checkpoints of one tier to another, in one pass or in many.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ops/checkpoint/delivery.h"

namespace railyard {

struct CheckpointSyncOptions {
  GatherOptions gather{};
  bool newest_only = false;
  // With `newest_only`: copy none until the destination's newest is this old.
  std::optional<Seconds> every{};
  // Remove from the source those older than one that is whole on the destination.
  bool prune_source = false;
};

struct SyncedCheckpoint {
  CheckpointName name;
  CheckpointDelivery delivery;
};

struct SyncPass {
  std::vector<SyncedCheckpoint> checkpoints;  // the highest step first
  Findings findings;                          // one failure does not stop the others
};

class CheckpointSync {
 public:
  CheckpointSync(const FileStore& from, const FileStore& to, CheckpointSyncOptions options);

  // What an earlier pass delivered is not looked at again unless its source changes.
  SyncPass pass();

 private:
  struct Known {
    std::string version;
    InspectedCheckpoint checkpoint;
    bool is_safe = false;
  };

  Result<Known*> look_at(const TierContents& source, const CheckpointName& name);
  Result<CheckpointDelivery> sync_one(const TierContents& source, const CheckpointName& name,
                                      Findings& findings);
  Result<std::string> reason_to_skip(const InspectedCheckpoint& own);
  Result<int64_t> newest_save_there();
  void add_steps_of_other_nodes(TierContents& source) const;
  int64_t last_change_us(const CheckpointName& name) const;
  bool is_superseded(const SyncedCheckpoint& older, int64_t safe_us) const;
  void prune_source(SyncPass& pass) const;

  const FileStore& from_;
  const FileStore& to_;
  CheckpointSyncOptions options_;
  std::map<std::string, Known> known_;
  std::optional<int64_t> newest_saved_us_;  // on the destination
};

}  // namespace railyard
