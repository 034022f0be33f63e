#include "ops/checkpoint/retention.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/invariant.h"
#include "base/text.h"
#include "ops/checkpoint/inspection.h"
#include "ops/checkpoint/parts.h"
#include "ops/transfer/lease_lock.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;

// A folder that is not whole may be in the making until it has lain untouched for this long.
constexpr Seconds kAbandonedAfter = kDay;

// Saves that are further apart than this were not merely copied or finished out of order.
constexpr Seconds kClearlyLater = 5 * kMinute;

// The names in `root` that links among the entries lead to or into. A link to a link is one step.
template <typename Entries>
std::vector<std::string> link_targets(const std::string& folder, const std::string& root) {
  std::vector<std::string> names;
  std::error_code error;
  for (Entries entry(folder, error); !error && entry != Entries(); entry.increment(error)) {
    std::error_code ignored;
    if (!entry->is_symlink(ignored)) continue;
    const fs::path target = entry->path().parent_path() / fs::read_symlink(*entry, ignored);
    const fs::path inside = (fs::path(resolved_path(target.parent_path())) / target.filename())
                                .lexically_relative(root);
    if (!inside.empty()) names.push_back(*inside.begin());
  }
  return names;
}

class Pruning {
 public:
  Pruning(const FileStore& tier, const RetentionRule& rule, TierContents contents)
      : tier_(tier), rule_(rule), contents_(std::move(contents)) {}

  Result<std::vector<RetentionVerdict>> run(Findings& warnings) {
    for (const CheckpointName& name : contents_.checkpoints) {
      Result<InspectedCheckpoint> checkpoint = inspect_checkpoint(tier_, contents_, name);
      if (checkpoint) checkpoints_.push_back(std::move(*checkpoint));
      if (!checkpoint && !has_code(checkpoint.error(), kVanished)) return fail(checkpoint.error());
    }
    const Result<void> planned = read_pruned_record(tier_, contents_)
                                     .map([&](PrunedRecord record) { pruned_ = std::move(record); })
                                     .and_then([&] { return plan_on_sound_ground(warnings); })
                                     .and_then([&] { return check_leftovers(); });
    if (!planned) return fail(planned.error());
    if (!rule_.apply) return verdicts_;
    if (!tier_.is_remote()) clear_up_after_kills();
    // The oldest first, so that a kill leaves the newest.
    for (size_t at = verdicts_.size(); at-- > 0;) {
      if (!verdicts_[at].remove) continue;
      const bool was_copied = at < checkpoints_.size() && checkpoints_[at].is_ours;
      if (auto removed = remove(verdicts_[at], was_copied); !removed) return fail(removed.error());
    }
    return verdicts_;
  }

 private:
  Result<void> plan_on_sound_ground(Findings& warnings) {
    for (InspectedCheckpoint& newest : checkpoints_) {
      if (!newest.is_whole() || newest.name.is_link) continue;
      plan();
      if (std::ranges::none_of(verdicts_, &RetentionVerdict::remove)) return {};
      if (auto read = verify_checkpoint(tier_, newest); !read || newest.is_whole()) return read;
      warnings.push_back(passed_over(tier_, newest));
    }
    plan();
    return {};
  }

  void plan() {
    verdicts_.clear();
    int kept = 0;
    int64_t oldest_kept = -1;
    for (const InspectedCheckpoint& checkpoint : checkpoints_) {
      const CheckpointName& name = checkpoint.name;
      RetentionVerdict& verdict = verdicts_.emplace_back(
          RetentionVerdict{name.folder, name.step, total_bytes(checkpoint.files)});
      if (name.is_link) {
        verdict.why = "a link";
      } else if (kept == rule_.keep && name.step < oldest_kept) {
        judge_older(checkpoint, verdict);
      } else if (checkpoint.is_whole()) {
        verdict.why =
            kept == 0 ? "the newest whole one" : fmt::format("among the newest {}", rule_.keep);
        kept += name.step == oldest_kept ? 0 : 1;
        oldest_kept = name.step;
      } else {
        verdict.why = checkpoint.why;
      }
    }
    if (kept == rule_.keep) add_leftovers(oldest_kept);
    keep_those_saved_last();
    if (!tier_.is_remote()) keep_link_targets();
  }

  static void keep(RetentionVerdict& verdict, const char* why) {
    if (std::exchange(verdict.remove, false)) verdict.why = why;
  }

  // A run that has gone back to an earlier step saves below the steps that it gave up.
  void keep_those_saved_last() {
    const auto highest = std::ranges::find_if(checkpoints_, &InspectedCheckpoint::is_whole);
    std::multimap<int64_t, size_t, std::greater<>> later;
    for (size_t at = 0; at < checkpoints_.size(); ++at) {
      const InspectedCheckpoint& checkpoint = checkpoints_[at];
      if (checkpoint.is_whole() &&
          (checkpoint.saved_us - highest->saved_us) * kMicrosecond > kClearlyLater) {
        later.emplace(checkpoint.saved_us, at);
      }
    }
    for (const auto& [saved_us, at] : later | std::views::take(rule_.keep)) {
      keep(verdicts_[at], "it was saved after the highest step");
    }
  }

  // Such as `best`, or a later checkpoint's link to weights that have not changed.
  void keep_link_targets() {
    std::map<std::string, RetentionVerdict*> going;
    std::vector<std::string> staying;
    for (RetentionVerdict& verdict : verdicts_) {
      if (verdict.remove) going[verdict.folder] = &verdict;
      if (!verdict.remove) staying.push_back(verdict.folder);
    }
    const std::string root = tier_.place();
    const auto keep_each = [&](const std::vector<std::string>& names) {
      for (const std::string& name : names) {
        const auto found = going.extract(name);
        if (found.empty()) continue;
        keep(*found.mapped(), "a link leads to it");
        staying.push_back(name);
      }
    };
    if (!going.empty()) keep_each(link_targets<fs::directory_iterator>(root, root));
    while (!going.empty() && !staying.empty()) {
      const std::string folder = tier_.path(staying.back());
      staying.pop_back();
      keep_each(link_targets<fs::recursive_directory_iterator>(folder, root));
    }
  }

  void judge_older(const InspectedCheckpoint& checkpoint, RetentionVerdict& verdict) const {
    const CheckpointName& name = checkpoint.name;
    if (contents_.tracked(name.family) == name.step) {
      verdict.why = "the tracker names it";
    } else if (rule_.keep_every > 0 && name.step % rule_.keep_every == 0) {
      verdict.why = fmt::format("a multiple of {}", rule_.keep_every);
      if (!checkpoint.is_whole()) verdict.why += ", though " + checkpoint.why;
    } else if (checkpoint.is_whole()) {
      verdict.remove = true;
    } else if (!checkpoint.looks_like_a_save()) {
      verdict.why = "it does not look like a checkpoint";
    } else {
      verdict.remove =
          (microseconds_now() - checkpoint.touched_us) * kMicrosecond > kAbandonedAfter;
      verdict.why = checkpoint.why + (verdict.remove ? "" : "; it may be in the making");
    }
  }

  void add_leftovers(int64_t oldest_kept) {
    for (const std::string& name : contents_.own_names) {
      const std::optional<int64_t> incoming = step_after(kIncomingPrefix, name);
      const std::optional<int64_t> step = incoming ? incoming : step_after(kSetAsidePrefix, name);
      if (!step || *step >= oldest_kept) continue;
      verdicts_.push_back({name, *step, total_bytes(tier_.files(name).value_or(StoredFiles())),
                           true, incoming ? "a copy that was never finished" : "it was set aside"});
    }
  }

  // What a later release has left may mean something else to it.
  Result<void> check_leftovers() const {
    if (tier_.is_remote()) return {};
    for (const RetentionVerdict& left : verdicts_ | std::views::drop(checkpoints_.size())) {
      const auto manifest = read_manifest(tier_.path(left.folder + '/' + kManifestFile));
      if (!manifest && has_code(manifest.error(), kNewerFormat)) return fail(manifest.error());
      if (!left.folder.starts_with(kIncomingPrefix)) continue;
      for (const bool leads : {true, false}) {
        const auto parts = IncomingFolder(tier_, left.step).read(leads);
        if (!parts) return fail(parts.error());
      }
    }
    return {};
  }

  // Taking an abandoned lock and letting it go removes its file.
  void clear_up_after_kills() const {
    empty_trash(tier_.path());
    for (const std::string& name : contents_.own_names) {
      if (name.starts_with(kLockPrefix)) std::ignore = LeaseLock::try_take(tier_.path(name));
    }
  }

  std::vector<std::string> locks_of(const RetentionVerdict& verdict) const {
    if (tier_.is_remote()) return {};
    std::vector<std::string> locks{writing_lock(tier_, verdict.step),
                                   reading_lock(tier_, verdict.step)};
    if (!verdict.folder.starts_with(kIncomingPrefix)) return locks;
    for (const std::string& name :
         list_names(tier_.path(verdict.folder)).value_or(std::vector<std::string>())) {
      if (name.ends_with(".lock")) locks.push_back(tier_.path(verdict.folder + '/' + name));
    }
    return locks;
  }

  Result<void> remove(RetentionVerdict& verdict, bool was_copied) {
    std::vector<LeaseLock::Held> locks;
    for (const std::string& path : locks_of(verdict)) {
      Result<LeaseLock::Held> lock = LeaseLock::try_take(path);
      if (lock && !*lock) {
        verdict.remove = false;
        verdict.why = "it is being copied";
        return {};
      }
      if (lock) locks.push_back(std::move(*lock));
      if (!lock && !has_code(lock.error(), kNoRoom)) return fail(lock.error());
    }
    tier_.options().log("removing " + printable(tier_.path(verdict.folder)));
    Result<void> removed = tier_.remove(verdict.folder);
    if (!removed || !was_copied) return removed;
    pruned_ = {std::max(pruned_.through_step, verdict.step), microseconds_now()};
    // Without the record a `sync` may copy it again, which wastes time and loses nothing.
    if (const auto noted = tier_.write(kPrunedFile, pruned_record_text(pruned_)); !noted) {
      tier_.options().log(noted.error().front().message);
    }
    return {};
  }

  const FileStore& tier_;
  const RetentionRule& rule_;
  TierContents contents_;
  PrunedRecord pruned_;
  std::vector<InspectedCheckpoint> checkpoints_;
  std::vector<RetentionVerdict> verdicts_;  // the first are those of `checkpoints_`
};

}  // namespace

Result<std::vector<RetentionVerdict>> prune_checkpoints(const FileStore& tier,
                                                        const RetentionRule& rule,
                                                        Findings& warnings) {
  invariant(rule.keep >= 1, "the newest checkpoint is kept");
  return read_tier(tier).and_then([&](TierContents contents) {
    return Pruning(tier, rule, std::move(contents)).run(warnings);
  });
}

}  // namespace railyard
