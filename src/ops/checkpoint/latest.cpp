#include "ops/checkpoint/latest.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "ops/checkpoint/delivery.h"
#include "ops/transfer/lease_lock.h"

namespace railyard {
namespace {

class LatestSearch {
 public:
  LatestSearch(const std::vector<const FileStore*>& tiers, const LatestOptions& options,
               Findings& warnings)
      : tiers_(tiers), options_(options), warnings_(warnings) {}

  Result<std::optional<FoundCheckpoint>> run() {
    for (const auto& [index, name] : candidates()) {
      Result<InspectedCheckpoint> checkpoint = examine(index, *name);
      if (!checkpoint && has_code(checkpoint.error(), kVanished)) {
        if (has_gone(index, *name)) continue;
        checkpoint = examine(index, *name);
      }
      if (!checkpoint) return fail(checkpoint.error());
      if (checkpoint->is_whole()) return conclude(index, std::move(*checkpoint));
      warnings_.push_back(passed_over(*tiers_[index], *checkpoint));
      if (tiers_[index] == options_.restore && checkpoint->state != Wholeness::kUnfinished)
        spoilt_.push_back(*name);
    }
    return check_reached(tiers_.size()).map([] { return std::optional<FoundCheckpoint>(); });
  }

 private:
  std::vector<std::pair<size_t, const CheckpointName*>> candidates() {
    std::vector<std::pair<size_t, const CheckpointName*>> all;
    for (const FileStore* tier : tiers_) contents_.push_back(read_tier(*tier));
    for (size_t index = 0; index < tiers_.size(); ++index) {
      if (!contents_[index]) continue;
      for (const CheckpointName& name : contents_[index]->checkpoints)
        all.emplace_back(index, &name);
      if (contents_[index]->exists || tiers_[index] == options_.restore) continue;
      const std::string path = tiers_[index]->path();
      warnings_.push_back({Severity::kWarning, "no-such-tier", path,
                           fmt::format("there is no `{}`", printable(path)),
                           "check the path, unless nothing has been saved there yet"});
    }
    std::ranges::sort(all, [](const auto& a, const auto& b) {
      return std::tie(b.second->step, a.first, a.second->folder) <
             std::tie(a.second->step, b.first, b.second->folder);
    });
    return all;
  }

  // It may have been pruned meanwhile. One that is there and cannot be read must not pass for that.
  bool has_gone(size_t index, const CheckpointName& name) const {
    const Result<TierContents> now = read_tier_for(*tiers_[index], name.name);
    return now && now->find(name.folder) == nullptr;
  }

  Result<void> check_reached(size_t count) const {
    for (size_t index = 0; index < count; ++index) {
      if (!contents_[index]) return fail(contents_[index].error());
    }
    return {};
  }

  Result<InspectedCheckpoint> examine(size_t index, const CheckpointName& name) {
    const FileStore& tier = *tiers_[index];
    Result<InspectedCheckpoint> checkpoint = inspect_checkpoint(tier, *contents_[index], name);
    if (!checkpoint || !checkpoint->is_whole()) return checkpoint;
    Result<void> done = check_reached(index);
    if (done && options_.restore && (&tier != options_.restore || name.folder != name.name)) {
      done = restore(tier, *checkpoint);
    } else if (done && !options_.quick) {
      done = verify_checkpoint(tier, *checkpoint, options_.share);
    }
    if (!done) return fail(done.error());
    return checkpoint;
  }

  // Copying checks every byte.
  Result<void> restore(const FileStore& tier, InspectedCheckpoint& checkpoint) {
    const auto done =
        deliver_checkpoint(tier, *options_.restore, checkpoint, {.host = options_.host});
    if (!done && !has_code(done.error(), kChecksumMismatch)) return fail(done.error());
    if (!done || done->arrival == Arrival::kWaiting) {
      checkpoint.state = Wholeness::kDamaged;
      checkpoint.why = done ? done->why : done.error().front().message;
    }
    return {};
  }

  // A framework takes the highest step that it sees, or the one that its tracker names.
  Result<void> make_current(const CheckpointName& chosen) const {
    const FileStore& tier = *options_.restore;
    for (const CheckpointName& name : spoilt_) {
      if (name.folder == chosen.name) continue;
      const auto lock = LeaseLock::take(writing_lock(tier, name.step));
      if (!lock) return fail(lock.error());
      if (!path_exists(tier.path(name.folder))) continue;
      if (auto moved = set_aside(tier, name); !moved) return moved;
    }
    return point_tracker_at(tier, chosen, /*even_if_older=*/true);
  }

  Result<std::optional<FoundCheckpoint>> conclude(size_t index, InspectedCheckpoint checkpoint) {
    for (const Result<TierContents>& contents : contents_) {
      if (contents) continue;
      Finding& warning = warnings_.emplace_back(contents.error().front());
      warning.severity = Severity::kWarning;
      warning.message += "; that tier may hold a newer checkpoint";
    }
    std::string path = tiers_[index]->path(checkpoint.name.folder);
    if (options_.restore) {
      if (auto made = make_current(checkpoint.name); !made) return fail(made.error());
      path = options_.restore->path(checkpoint.name.name);
    }
    return FoundCheckpoint{tiers_[index], std::move(checkpoint), std::move(path)};
  }

  const std::vector<const FileStore*>& tiers_;
  const LatestOptions& options_;
  Findings& warnings_;
  std::vector<Result<TierContents>> contents_;
  std::vector<CheckpointName> spoilt_;  // in the folder that is restored to
};

}  // namespace

Result<std::optional<FoundCheckpoint>> find_latest(const std::vector<const FileStore*>& tiers,
                                                   const LatestOptions& options,
                                                   Findings& warnings) {
  return LatestSearch(tiers, options, warnings).run();
}

}  // namespace railyard
