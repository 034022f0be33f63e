#include "ops/checkpoint/delivery.h"

#include <algorithm>
#include <filesystem>

#include "ops/transfer/lease_lock.h"
#include "ops/transfer/rclone_store.h"

namespace railyard {
namespace {

constexpr int kMostTries = 5;

bool is_passing(const Findings& trouble) {
  return has_code(trouble, kVanished) || has_code(trouble, kSourceChanged);
}

// One that a kill left behind. Whoever is in the middle of a replacement holds the lock.
Result<void> remove_replacement(const FileStore& tier, const TierContents& contents,
                                const CheckpointName& name) {
  const std::string spare = name.name + std::string(kReplacementSuffix);
  if (!contents.find(spare)) return {};
  if (tier.is_remote()) return tier.remove(spare);
  return LeaseLock::take(writing_lock(tier, name.step))
      .and_then([&](const LeaseLock::Held& /*lock*/) {
        return path_exists(tier.path(name.name)) ? tier.remove(spare) : Result<void>();
      });
}

// Through a link or a second mount. It is no copy, and pruning the source would leave nothing.
bool leads_back_to_source(const CheckpointRoute& route) {
  const CheckpointName& name = route.own.name;
  std::error_code absent;
  return !route.from.is_remote() && !route.to.is_remote() && !name.is_link &&
         std::filesystem::equivalent(route.from.path(name.folder), route.to.path(name.name),
                                     absent);
}

Result<CheckpointDelivery> try_delivery(CheckpointRoute route, const GatherOptions& options) {
  const Result<TierContents> contents = read_tier_for(route.to, route.own.name.name);
  if (!contents) return fail(contents.error());
  if (leads_back_to_source(route)) {
    return CheckpointDelivery{Arrival::kSkipped, "the destination only leads back to it"};
  }
  if (const CheckpointName* name = contents->find(route.own.name.name)) {
    Result<InspectedCheckpoint> held = inspect_checkpoint(route.to, *contents, *name);
    if (!held) return fail(held.error());
    route.held = std::move(*held);
  }
  const auto* remote = dynamic_cast<const RcloneStore*>(&route.to);
  Result<CheckpointDelivery> done =
      remote ? archive_checkpoint(route, *remote) : gather_checkpoint(route, options);
  if (!done || !done->is_safe()) return done;
  // Also for one that was there, since a kill may have come in between.
  if (auto pointed = point_tracker_at(route.to, route.own.name); !pointed)
    return fail(pointed.error());
  return remove_replacement(route.to, *contents, route.own.name).map([&] { return *done; });
}

}  // namespace

Result<CheckpointDelivery> deliver_checkpoint(const FileStore& from, const FileStore& to,
                                              const InspectedCheckpoint& own,
                                              const GatherOptions& options) {
  // Keeps `prune` away. A source that cannot be written to is copied all the same.
  const bool may_be_pruned = !from.is_remote() && (own.is_ours || to.is_remote());
  const auto pin =
      may_be_pruned ? LeaseLock::try_take(reading_lock(from, own.name.step)) : LeaseLock::Held();
  for (int tries = 1;; ++tries) {
    Result<CheckpointDelivery> done = try_delivery({from, to, own}, options);
    if (done || tries == kMostTries || !is_passing(done.error())) return done;
    if (own.files.empty()) continue;
    if (auto same = check_unchanged(from, own.name.folder, own.fingerprint); !same)
      return fail(same.error());
  }
}

bool is_same_checkpoint(const CheckpointRoute& route) {
  const auto same = [](const StoredFile& a, const StoredFile& b) {
    return a.path == b.path && same_version(a, b);
  };
  return route.own.is_whole() && route.held && route.held->is_whole() &&
         std::ranges::equal(route.own.files, route.held->files, same);
}

std::string reason_to_keep(const CheckpointRoute& route) {
  const InspectedCheckpoint& own = route.own;
  if (!route.held || !route.held->is_whole() || own.state == Wholeness::kUnfinished) return "";
  if (route.held->saved_us > own.saved_us) return "the destination has a later save of this step";
  if (route.held->saved_us < own.saved_us) return "";
  // PyTorch writes its marker last, so a shard that changes under the same one is not its work.
  if (!own.shards.empty()) {
    return "a file has changed since the save ended, so the destination keeps its copy";
  }
  // Where nothing lists the shards, a source that has lost one still passes for whole.
  const std::string lost = shortfall(route.held->files, own.files, /*exactly=*/false);
  return lost.empty() ? "" : "the destination has more of this save: here " + lost;
}

}  // namespace railyard
