#include "ops/checkpoint/checkpoint_sync.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "ops/checkpoint/latest.h"
#include "ops/checkpoint/parts.h"

namespace railyard {
namespace {

constexpr int kMostLooks = 3;  // at a source that keeps changing

}  // namespace

CheckpointSync::CheckpointSync(const FileStore& from, const FileStore& to,
                               CheckpointSyncOptions options)
    : from_(from), to_(to), options_(std::move(options)) {}

SyncPass CheckpointSync::pass() {
  SyncPass pass;
  Result<TierContents> source = read_tier(from_);
  if (!source) return {.findings = source.error()};
  if (!to_.is_remote()) empty_trash(to_.path());
  if (options_.gather.nodes > 1 && !to_.is_remote()) add_steps_of_other_nodes(*source);
  std::erase_if(known_, [&](const auto& entry) { return !source->find(entry.first); });
  for (const CheckpointName& name : source->checkpoints) {
    Result<CheckpointDelivery> done = sync_one(*source, name, pass.findings);
    for (int looks = 1; looks < kMostLooks && !done && has_code(done.error(), kSourceChanged);
         ++looks) {
      done = sync_one(*source, name, pass.findings);
    }
    pass.checkpoints.push_back({name, done.value_or(CheckpointDelivery{Arrival::kFailed})});
    if (!done) append(pass.findings, done.error());
    if (!done &&
        (has_code(done.error(), "tier-unreachable") || has_code(done.error(), "cannot-run")))
      break;
    if (options_.newest_only && known_.contains(name.folder) &&
        known_.at(name.folder).checkpoint.is_whole() &&
        (done || !has_code(done.error(), kChecksumMismatch))) {
      break;
    }
  }
  if (options_.prune_source) prune_source(pass);
  return pass;
}

// A node that wrote nothing of a checkpoint must still say so, if the nodes are counted.
void CheckpointSync::add_steps_of_other_nodes(TierContents& source) const {
  for (const std::string& own_name : read_tier(to_).value_or(TierContents()).own_names) {
    const std::optional<int64_t> step = step_after(kIncomingPrefix, own_name);
    const auto& names = source.checkpoints;
    // An older one may have been here, and have been pruned.
    if (!step || (!names.empty() && *step <= names.front().step)) continue;
    const auto leads = IncomingFolder(to_, *step).read(/*leads=*/true);
    for (const CheckpointPart& lead : leads.value_or(std::vector<CheckpointPart>())) {
      const auto name = parse_checkpoint_name(lead.record.part.checkpoint);
      if (!name || lead.record.save.attempt != options_.gather.attempt) continue;
      source.checkpoints.insert(names.begin(), *name);
      break;
    }
  }
}

// A marker can be a gigabyte, so it is read again only if something has changed.
Result<CheckpointSync::Known*> CheckpointSync::look_at(const TierContents& source,
                                                       const CheckpointName& name) {
  const Result<StoredFiles> listing = from_.files(name.folder);
  if (!listing) return fail(listing.error());
  const std::string version =
      fmt::format("{} {}", fingerprint_of(*listing), source.tracked(name.family) >= name.step);
  if (!known_.contains(name.folder) || known_.at(name.folder).version != version) {
    Result<InspectedCheckpoint> checkpoint = inspect_listing(from_, source, name, *listing);
    if (!checkpoint) return fail(checkpoint.error());
    known_.insert_or_assign(name.folder, Known{version, std::move(*checkpoint)});
  }
  return &known_.at(name.folder);
}

Result<CheckpointDelivery> CheckpointSync::sync_one(const TierContents& source,
                                                    const CheckpointName& name,
                                                    Findings& findings) {
  const Result<Known*> known = look_at(source, name);
  if (!known) return fail(known.error());
  const InspectedCheckpoint& own = (*known)->checkpoint;
  if ((*known)->is_safe) return CheckpointDelivery{};
  if (own.state == Wholeness::kDamaged) {
    findings.push_back(passed_over(from_, own));
    return CheckpointDelivery{Arrival::kSkipped, own.why};
  }
  const bool needs_whole = from_.is_remote() || to_.is_remote() || options_.newest_only;
  if (needs_whole && !own.is_whole()) return CheckpointDelivery{Arrival::kWaiting, own.why};
  const Result<std::string> skip = reason_to_skip(own);
  if (!skip) return fail(skip.error());
  if (!skip->empty()) return CheckpointDelivery{Arrival::kSkipped, *skip};
  Result<CheckpointDelivery> done = deliver_checkpoint(from_, to_, own, options_.gather);
  if (done && done->is_safe()) {
    (*known)->is_safe = true;
    newest_saved_us_.reset();
  } else if (done && done->arrival == Arrival::kSkipped) {
    findings.push_back(
        {Severity::kWarning, "checkpoint-kept", to_.path(name.name),
         fmt::format("`{}` was not copied: {}", printable(from_.path(name.folder)), done->why),
         "to copy it all the same, move the destination's folder away"});
  }
  return done;
}

Result<int64_t> CheckpointSync::newest_save_there() {
  if (newest_saved_us_) return *newest_saved_us_;
  Findings ignored;
  return find_latest({&to_}, {.quick = true}, ignored)
      .map([&](const std::optional<FoundCheckpoint>& found) {
        return *(newest_saved_us_ = found ? found->checkpoint.saved_us : 0);
      });
}

Result<std::string> CheckpointSync::reason_to_skip(const InspectedCheckpoint& own) {
  if (options_.every) {
    const Result<int64_t> saved_us = newest_save_there();
    if (!saved_us) return fail(saved_us.error());
    const bool is_due = (microseconds_now() - *saved_us) * kMicrosecond >= *options_.every;
    return is_due ? ""
                  : "the destination has one from the last " + format_duration(*options_.every);
  }
  const CheckpointName& name = own.name;
  const Result<TierContents> there = read_tier_for(to_, name.name);
  if (!there) return fail(there.error());
  const Result<PrunedRecord> pruned = read_pruned_record(to_, *there);
  if (!pruned) return fail(pruned.error());
  // What was saved since then is not what was removed: the run has gone back to an earlier step.
  if (there->find(name.name) || pruned->through_step < name.step ||
      last_written_us(own.files) > pruned->pruned_us) {
    return "";
  }
  return (to_.is_remote() ? there : read_tier(to_)).map([&](const TierContents& all) {
    const bool has_later = !all.checkpoints.empty() && all.checkpoints.front().step > name.step;
    return std::string(has_later ? "the destination has been pruned past it" : "");
  });
}

// With the folder's own time, since a save begins with an empty one.
int64_t CheckpointSync::last_change_us(const CheckpointName& name) const {
  return std::max(known_.at(name.folder).checkpoint.touched_us,
                  last_written_us(from_.path(name.folder)));
}

// Whether a checkpoint of a lower step can go, given one that is safe and last changed at
// `safe_us`.
bool CheckpointSync::is_superseded(const SyncedCheckpoint& older, int64_t safe_us) const {
  if (older.delivery.arrival == Arrival::kFailed || older.name.is_link) return false;
  const InspectedCheckpoint& own = known_.at(older.name.folder).checkpoint;
  if (older.delivery.is_safe() && !own.files.empty()) return true;
  // One that changed later is of a run that has gone back, and may be in the making.
  return (own.files.empty() || own.looks_like_a_save()) && last_change_us(older.name) <= safe_us;
}

void CheckpointSync::prune_source(SyncPass& pass) const {
  empty_trash(from_.path());
  const auto safe = std::ranges::find_if(
      pass.checkpoints, [](const SyncedCheckpoint& one) { return one.delivery.is_safe(); });
  if (safe == pass.checkpoints.end()) return;
  const int64_t safe_us = last_change_us(safe->name);
  for (const SyncedCheckpoint& older : pass.checkpoints) {
    if (older.name.step >= safe->name.step || !is_superseded(older, safe_us)) continue;
    from_.options().log("removing " + printable(from_.path(older.name.folder)));
    if (auto removed = from_.remove(older.name.folder); !removed)
      append(pass.findings, removed.error());
  }
}

}  // namespace railyard
