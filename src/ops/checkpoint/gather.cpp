// One node's work in bringing a checkpoint to a local tier; parts.h has the scheme.
#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "ops/checkpoint/delivery.h"
#include "ops/checkpoint/parts.h"
#include "ops/transfer/lease_lock.h"

namespace railyard {
namespace {

// How far from its marker's time a shard's may be. A restart, and the training up to the same
// step, take longer.
constexpr int64_t kLongestSaveUs = 300'000'000;
// File times move in ticks of up to 10 ms, so a write just after a listing could go unseen.
constexpr std::chrono::milliseconds kTwoTicks{20};

std::string node_name(const FileStore& from, const GatherOptions& options) {
  return checksum_of(fmt::format("{}\n{}\n{}", options.host, options.attempt, from.place()))
      .substr(0, 16);
}

class Gathering {
 public:
  Gathering(CheckpointRoute& route, const GatherOptions& options)
      : route_(route),
        own_(route.own),
        options_(options),
        incoming_(route.to, own_.name.step),
        node_(node_name(route.from, options)),
        seen_fingerprint_(route.held ? route.held->fingerprint : fingerprint_of({})) {}

  Result<CheckpointDelivery> run() {
    if (auto ours = incoming_.check_own(node_); !ours) return fail(ours.error());
    Result<CheckpointDelivery> done = agrees_with_held() ? mend() : contribute();
    // Another node may have just published it.
    if (done && done->arrival == Arrival::kWaiting && !has_changed_held_) {
      if (auto same = check_unchanged(route_.to, own_.name.name, seen_fingerprint_); !same)
        done = fail(same.error());
    }
    if (done && done->is_safe() && path_exists(incoming_.path("")) && take_lock())
      incoming_.remove(node_);
    if (lock_) {
      lock_.reset();
      incoming_.remove_if_empty();
    }
    return done;
  }

 private:
  Result<void> take_lock() {
    if (lock_) return {};
    return make_folders(incoming_.path(""))
        .and_then([&] { return LeaseLock::take(incoming_.path(node_ + ".lock")); })
        .map([&](LeaseLock::Held lock) { lock_ = std::move(lock); });
  }

  std::string store_for(const StoredFiles& files) const {
    return fmt::format("{}-{}", node_, fingerprint_of(files).substr(0, 16));
  }

  Result<StoredFiles> fetch(const StoredFiles& files) {
    const std::string store = store_for(files);
    incoming_.remove(node_, store);
    if (files.empty()) return files;
    route_.to.options().log(fmt::format("copying {}: {}, {}", own_.name.name,
                                        counted(std::ssize(files), "file"),
                                        format_bytes(total_bytes(files) * kByte)));
    std::this_thread::sleep_for(kTwoTicks);
    Result<StoredFiles> copies = route_.from.fetch(
        own_.name.folder, files, files.size() == own_.files.size(), incoming_.path(store));
    if (!copies) return copies;
    copied_bytes_ = total_bytes(files);
    seen_us_ = microseconds_now();
    return check_unchanged(route_.from, own_.name.folder, own_.fingerprint).map([&] {
      return std::move(*copies);
    });
  }

  // Whether the published checkpoint is the save that this node's files are of.
  bool agrees_with_held() const {
    if (!route_.held || !route_.held->manifest) return false;
    const CopyManifest& held = *route_.held->manifest;
    bool overlaps = false;
    bool adds_strangers = false;
    for (const StoredFile& file : own_.files) {
      const StoredFile* copy = find_file(held.files, file.path);
      if (copy && !same_version(file, *copy)) return false;
      overlaps = overlaps || copy != nullptr;
      adds_strangers = adds_strangers ||
                       (copy == nullptr &&
                        (held.save.attempt != options_.attempt || !belongs_to(held.save, file)));
    }
    return own_.state == Wholeness::kUnfinished ? !adds_strangers : overlaps;
  }

  // This node's files that the published checkpoint lacks, or holds damaged.
  Result<StoredFiles> files_to_mend() const {
    StoredFiles wanted;
    StoredFiles published;
    for (const StoredFile& file : own_.files) {
      const StoredFile* copy = find_file(route_.held->manifest->files, file.path);
      (copy ? published : wanted).push_back(copy ? *copy : file);
    }
    if (options_.quick && route_.held->is_whole()) return wanted;
    return damaged_files(route_.to.path(own_.name.name), published, {route_.to.options().threads})
        .map([&](StoredFiles damaged) {
          damaged.insert(damaged.end(), wanted.begin(), wanted.end());
          sort_by_path(damaged);
          return damaged;
        });
  }

  Result<CheckpointDelivery> mend() {
    const Result<StoredFiles> wanted = files_to_mend();
    if (!wanted) return fail(wanted.error());
    CopyManifest manifest = *route_.held->manifest;
    if (!wanted->empty()) {
      const Result<void> mended =
          take_lock()
              .and_then([&] { return fetch(route_.from.is_remote() ? own_.files : *wanted); })
              .and_then([&](const StoredFiles& copies) { return move_in(copies, manifest); });
      if (!mended) return fail(mended.error());
    }
    return route_.to.files(own_.name.name).map([&](const StoredFiles& now) {
      const std::string lacking = shortfall(manifest.files, now, /*exactly=*/true);
      if (!lacking.empty()) return CheckpointDelivery{Arrival::kWaiting, lacking, copied_bytes_};
      return CheckpointDelivery{wanted->empty() ? Arrival::kPresent : Arrival::kMended, "",
                                copied_bytes_};
    });
  }

  // Other nodes may be mending too, so the manifest is read again under the lock.
  Result<void> move_in(const StoredFiles& copies, CopyManifest& manifest) {
    const std::string folder = route_.to.path(own_.name.name);
    const auto lock = LeaseLock::take(writing_lock(route_.to, own_.name.step));
    if (!lock) return fail(lock.error());
    const Result<CopyManifest> now = read_manifest(folder + '/' + kManifestFile);
    if (!now) return fail(now.error());
    if (now->save.saved_us != manifest.save.saved_us) return source_changed(folder);
    manifest = *now;
    has_changed_held_ = true;
    const std::string store = incoming_.path(store_for(copies));
    for (const StoredFile& file : copies) {
      if (auto moved = move_path(store + '/' + file.path, folder + '/' + file.path); !moved)
        return moved;
      if (!find_file(now->files, file.path)) manifest.files.push_back(file);
    }
    sort_by_path(manifest.files);
    return flush_folders(folder, copies).and_then([&] {
      return replace_file(folder + '/' + kManifestFile, manifest_text(manifest));
    });
  }

  Result<CheckpointDelivery> contribute() {
    if (is_same_checkpoint(route_)) return CheckpointDelivery{};
    if (!reason_to_keep(route_).empty()) {
      if (auto read = verify_checkpoint(route_.to, *route_.held); !read) return fail(read.error());
      if (route_.held->is_whole())
        return CheckpointDelivery{Arrival::kSkipped, reason_to_keep(route_)};
    }
    if (own_.state == Wholeness::kUnfinished) return follow();
    return take_lock()
        .and_then([&] { return incoming_.read(/*leads=*/true); })
        .and_then([&](const auto& leads) { return lead(leads); });
  }

  // When the last of the step's earlier saves that we know of was over; 0 if there is none.
  int64_t end_of_earlier_saves(const std::vector<CheckpointPart>& leads) const {
    int64_t end = 0;
    const auto note = [&](const SaveIdentity& earlier) {
      if (earlier.saved_us >= own_.saved_us) return;
      end = std::max(
          {end, earlier.saved_us, earlier.closed_us < own_.saved_us ? earlier.closed_us : 0});
    };
    for (const CheckpointPart& other : leads) note(other.record.save);
    if (route_.held && route_.held->manifest) note(route_.held->manifest->save);
    return end;
  }

  CheckpointPart new_lead(const std::vector<CheckpointPart>& leads) const {
    CheckpointPart part{node_, true};
    const int64_t earlier = end_of_earlier_saves(leads);
    const auto is_stale = [&](const StoredFile& shard) {
      return find_file(own_.files, shard.path)->modified_us <= earlier;
    };
    part.record.part = {.checkpoint = own_.name.name,
                        .store = store_for(own_.files),
                        .trusted = own_.is_whole() && options_.nodes <= 1 &&
                                   (earlier == 0 || std::ranges::none_of(own_.shards, is_stale)),
                        .nodes = own_.manifest ? 0 : options_.nodes,
                        .shards = own_.shards};
    part.record.save = own_.manifest
                           ? own_.manifest->save
                           : SaveIdentity{options_.attempt, own_.saved_us,
                                          std::max(own_.saved_us - kLongestSaveUs, earlier),
                                          std::clamp(microseconds_now(), own_.saved_us,
                                                     own_.saved_us + kLongestSaveUs)};
    // What was first known of this save stands.
    for (const CheckpointPart& old : leads) {
      if (old.node != node_ || old.record.save.saved_us != own_.saved_us) continue;
      part.record.save = old.record.save;
      if (old.record.part.store != part.record.part.store) continue;
      part.record.files = old.record.files;
      part.record.part.seen_us = old.record.part.seen_us;
      part.record.part.trusted = old.record.part.trusted;
    }
    return part;
  }

  // The record comes first, so that the other nodes copy while this one does.
  Result<CheckpointDelivery> lead(const std::vector<CheckpointPart>& leads) {
    CheckpointPart part = new_lead(leads);
    if (part.record.part.seen_us == 0 || !options_.watching) {
      const Result<void> copied = incoming_.write(part).and_then([&] { return deposit(part); });
      if (!copied) return fail(copied.error());
    }
    return assemble(part);
  }

  // Without the marker or any word of it, a node that will not come back leaves its files on trial.
  bool would_get_marker() const {
    const Result<TierContents> source = read_tier(route_.from);
    const auto is_first_ranks = [](const StoredFile& f) {
      return f.path.starts_with("__0_") || f.path == kMarkerFile;
    };
    const auto has_marker = [&](const CheckpointName& other) {
      return path_exists(route_.from.path(other.folder + '/' + kMarkerFile));
    };
    return !source || source->tracked(own_.name.family) ||
           std::ranges::any_of(own_.files, is_first_ranks) ||
           std::ranges::any_of(source->checkpoints, has_marker);
  }

  Result<std::optional<CheckpointPart>> newest_lead() const {
    return incoming_.read(/*leads=*/true).map([&](const std::vector<CheckpointPart>& leads) {
      std::optional<CheckpointPart> newest;
      for (const CheckpointPart& part : leads) {
        const CopyManifest& record = part.record;
        if (record.part.checkpoint != own_.name.name || record.save.attempt != options_.attempt)
          continue;
        if (!newest || record.save.saved_us > newest->record.save.saved_us) newest = part;
      }
      return newest;
    });
  }

  Result<CheckpointDelivery> follow() {
    CheckpointDelivery waiting{
        Arrival::kWaiting,
        route_.held ? "these files are not of the save that the destination holds" : own_.why};
    if (route_.from.is_remote()) return waiting;
    auto leader = newest_lead();
    if (!leader) return fail(leader.error());
    if (*leader ? (*leader)->node == node_
                : options_.watching || own_.files.empty() || would_get_marker())
      return waiting;
    const int64_t saved_us = *leader ? (*leader)->record.save.saved_us : 0;
    CheckpointPart part{
        node_,
        false,
        {.save = {options_.attempt}, .part = {own_.name.name, store_for(own_.files)}}};
    const std::optional<CheckpointPart> old = incoming_.read_own(node_, false);
    if (options_.watching && old && old->record.part.store == part.record.part.store &&
        old->record.part.seen_us >= saved_us) {
      return CheckpointDelivery{Arrival::kWaiting, "other nodes have yet to copy their parts"};
    }
    // Having read the lead's record, this node looks after the save, whatever its clock says.
    const Result<void> copied = take_lock().and_then([&] { return deposit(part, saved_us); });
    if (!copied) return fail(copied.error());
    leader = newest_lead();
    if (!leader) return fail(leader.error());
    return *leader ? assemble(**leader)
                   : CheckpointDelivery{Arrival::kWaiting, waiting.why, copied_bytes_};
  }

  Result<void> deposit(CheckpointPart& part, int64_t not_before_us = 0) {
    return fetch(own_.files).and_then([&](StoredFiles copies) {
      part.record.files = std::move(copies);
      part.record.part.seen_us = std::max(seen_us_, not_before_us);
      return incoming_.write(part);
    });
  }

  Result<CheckpointDelivery> assemble(const CheckpointPart& leader) {
    return incoming_.assemble(own_.name, leader, node_, seen_fingerprint_)
        .map([&](const std::string& lacking) {
          return CheckpointDelivery{lacking.empty() ? Arrival::kCopied : Arrival::kWaiting, lacking,
                                    copied_bytes_};
        });
  }

  CheckpointRoute& route_;
  const InspectedCheckpoint& own_;
  const GatherOptions& options_;
  IncomingFolder incoming_;
  std::string node_;
  std::string seen_fingerprint_;  // of what the destination held
  LeaseLock::Held lock_;          // on this node's part
  bool has_changed_held_ = false;
  int64_t copied_bytes_ = 0;
  int64_t seen_us_ = microseconds_now();
};

}  // namespace

Result<CheckpointDelivery> gather_checkpoint(CheckpointRoute& route, const GatherOptions& options) {
  return Gathering(route, options).run();
}

}  // namespace railyard
