#include "ops/checkpoint/inspection.h"

#include <algorithm>

#include <fcntl.h>
#include <fmt/core.h>

#include "base/descriptor.h"
#include "base/format.h"
#include "base/text.h"
#include "ops/checkpoint/shard_list.h"
#include "ops/transfer/rclone_store.h"

namespace railyard {
namespace {

void mark(InspectedCheckpoint& checkpoint, Wholeness state, std::string why) {
  if (why.empty()) return;
  checkpoint.state = state;
  checkpoint.why = std::move(why);
}

std::string mismatch(const StoredFile& file) {
  return fmt::format("`{}` does not match its checksum", printable(file.path));
}

// `torch.save` writes a zip file, whose last 22 bytes begin with this signature.
bool is_cut_zip(const std::string& path, int64_t bytes) {
  constexpr int64_t kEndRecordBytes = 22;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const auto signature_at = [&](int64_t offset) {
    std::string signature(4, '\0');
    return pread(file.number(), signature.data(), signature.size(), offset) > 0 ? signature : "";
  };
  return signature_at(0) == "PK\3\4" && signature_at(bytes - kEndRecordBytes) != "PK\5\6";
}

void judge_by_manifest(const FileStore& tier, InspectedCheckpoint& checkpoint,
                       const StoredFiles& listing) {
  const CopyManifest& manifest = checkpoint.manifest.value();
  checkpoint.saved_us = manifest.save.saved_us;
  // A folder that was copied by other means may bring a manifest of the other sort.
  const bool by_objects = tier.is_remote() && !manifest.objects.empty();
  mark(checkpoint, Wholeness::kDamaged,
       shortfall(by_objects ? manifest.objects : manifest.files, listing, /*exactly=*/true));
  if (manifest.files.empty()) mark(checkpoint, Wholeness::kDamaged, "its manifest lists no file");
  if (!checkpoint.is_whole()) return;
  std::erase_if(checkpoint.files, [&](const StoredFile& file) {
    return find_file(manifest.files, file.path) ||
           (by_objects && find_file(manifest.objects, file.path));
  });
  checkpoint.files.insert(checkpoint.files.end(), manifest.files.begin(), manifest.files.end());
  sort_by_path(checkpoint.files);
  if (!by_objects) return;
  for (const StoredFile& object : manifest.objects) {
    const std::string& now = find_file(listing, object.path)->checksum;
    if (!object.checksum.empty() && !now.empty() && now != object.checksum) {
      mark(checkpoint, Wholeness::kDamaged, mismatch(object));
    }
  }
}

// Why the framework cannot be taken to have ended the save, or nothing.
std::string why_unfinished(const TierContents& contents, const InspectedCheckpoint& checkpoint) {
  const StoredFiles& files = checkpoint.files;
  const CheckpointFamily family = checkpoint.name.family;
  const bool has_marker = find_file(files, kMarkerFile) != nullptr;
  const auto is_shard = [](const StoredFile& file) { return file.path.ends_with(".distcp"); };
  if (files.empty()) return "it is empty";
  if (!has_marker &&
      (family == CheckpointFamily::kPyTorch || std::ranges::any_of(files, is_shard))) {
    return "it has no `.metadata`";
  }
  if (family == CheckpointFamily::kPyTorch) return "";
  if (const std::optional<int64_t> tracked = contents.tracked(family)) {
    if (*tracked >= checkpoint.name.step) return "";
    return fmt::format("the tracker is still at {}", *tracked);
  }
  // Megatron empties its tracker to write it, and writes this file once the shards are complete.
  return has_marker && find_file(files, "metadata.json") ? "" : "no tracker names it";
}

int64_t time_of_save(const InspectedCheckpoint& checkpoint) {
  if (const StoredFile* marker = find_file(checkpoint.files, kMarkerFile))
    return marker->modified_us;
  return last_written_us(checkpoint.files);
}

Result<void> judge_by_marker(const FileStore& tier, const TierContents& contents,
                             InspectedCheckpoint& checkpoint) {
  const std::string& folder = checkpoint.name.folder;
  mark(checkpoint, Wholeness::kUnfinished, why_unfinished(contents, checkpoint));
  if (!checkpoint.is_whole()) return {};
  checkpoint.saved_us = time_of_save(checkpoint);
  if (find_file(checkpoint.files, kMarkerFile)) {
    const Result<std::string> marker = tier.read(folder + '/' + kMarkerFile);
    if (!marker) return fail(marker.error());
    ShardList list = read_shard_list(*marker);
    if (list.form == MarkerForm::kTorn) {
      mark(checkpoint, Wholeness::kDamaged, "its `.metadata` is cut short or garbled");
    } else if (list.form == MarkerForm::kOpaque && checkpoint.files.size() == 1) {
      mark(checkpoint, Wholeness::kUnfinished, "it has nothing but its `.metadata`");
    }
    checkpoint.shards = std::move(list.shards);
    mark(checkpoint, Wholeness::kLacksShards,
         shortfall(checkpoint.shards, checkpoint.files, /*exactly=*/false));
  }
  for (const StoredFile& file : checkpoint.files) {
    if (tier.is_remote() || !file.path.ends_with(".pt")) continue;
    if (is_cut_zip(tier.path(folder + '/' + file.path), file.bytes)) {
      mark(checkpoint, Wholeness::kDamaged, fmt::format("`{}` is cut short", printable(file.path)));
    }
  }
  return {};
}

}  // namespace

bool InspectedCheckpoint::looks_like_a_save() const {
  return is_ours || is_whole() || std::ranges::any_of(files, [](const StoredFile& file) {
           return file.path.ends_with(".distcp") || file.path.ends_with(".pt");
         });
}

Result<InspectedCheckpoint> inspect_checkpoint(const FileStore& tier, const TierContents& contents,
                                               const CheckpointName& name) {
  const Result<StoredFiles> listing = tier.files(name.folder);
  if (listing) return inspect_listing(tier, contents, name, *listing);
  if (!has_code(listing.error(), kBrokenLink)) return fail(listing.error());
  return InspectedCheckpoint{name, Wholeness::kDamaged, listing.error().front().message};
}

Result<InspectedCheckpoint> inspect_listing(const FileStore& tier, const TierContents& contents,
                                            const CheckpointName& name,
                                            const StoredFiles& listing) {
  InspectedCheckpoint checkpoint{.name = name,
                                 .state = Wholeness::kWhole,
                                 .files = without_own_files(listing),
                                 .fingerprint = fingerprint_of(listing),
                                 .touched_us = last_written_us(listing),
                                 .is_flagged = find_file(listing, kUnfinishedFile) != nullptr};
  for (StoredFile& file : checkpoint.files) file.checksum.clear();
  checkpoint.is_ours = checkpoint.is_flagged || find_file(listing, kManifestFile) != nullptr;
  std::optional<Result<CopyManifest>> manifest;
  if (find_file(listing, kManifestFile)) {
    const std::string file = name.folder + '/' + kManifestFile;
    const Result<std::string> text = tier.read(file);
    if (!text && !checkpoint.is_flagged) return fail(text.error());
    manifest = parse_manifest(text ? *text : "", tier.path(file));
    if (!*manifest && has_code(manifest->error(), kNewerFormat)) return fail(manifest->error());
  }
  if (checkpoint.is_flagged) {
    mark(checkpoint, Wholeness::kUnfinished, "its upload or removal has not ended");
  } else if (!manifest) {
    if (auto judged = judge_by_marker(tier, contents, checkpoint); !judged)
      return fail(judged.error());
  } else if (*manifest) {
    checkpoint.manifest = std::move(**manifest);
    judge_by_manifest(tier, checkpoint, listing);
  } else {
    mark(checkpoint, Wholeness::kDamaged, manifest->error().front().message);
  }
  return checkpoint;
}

Result<void> verify_checkpoint(const FileStore& tier, InspectedCheckpoint& checkpoint,
                               FileShare share) {
  if (!checkpoint.is_whole() || !checkpoint.manifest || tier.is_remote()) return {};
  const StoredFiles& all = checkpoint.manifest->files;
  StoredFiles files;
  for (size_t at = share.index; at < all.size(); at += share.of) files.push_back(all[at]);
  return damaged_files(tier.path(checkpoint.name.folder), files, tier.options())
      .map([&](const StoredFiles& damaged) {
        if (!damaged.empty()) mark(checkpoint, Wholeness::kDamaged, mismatch(damaged.front()));
      });
}

std::string shortfall(const StoredFiles& expected, const StoredFiles& files, bool exactly) {
  std::string first;
  int64_t others = 0;
  for (const StoredFile& wanted : expected) {
    const StoredFile* file = find_file(files, wanted.path);
    if (file && (exactly ? file->bytes == wanted.bytes : file->bytes >= wanted.bytes)) continue;
    if (!first.empty()) {
      ++others;
    } else if (file) {
      first = fmt::format("`{}` has {} bytes in place of {}", printable(wanted.path),
                          format_integer(file->bytes), format_integer(wanted.bytes));
    } else {
      first = fmt::format("`{}` is missing", printable(wanted.path));
    }
  }
  return others == 0
             ? first
             : fmt::format("{}, and {} amiss", first, counted(others, "more is", "more are"));
}

Finding passed_over(const FileStore& tier, const InspectedCheckpoint& checkpoint) {
  const bool unfinished = checkpoint.state == Wholeness::kUnfinished;
  const std::string path = tier.path(checkpoint.name.folder);
  return {Severity::kWarning, unfinished ? "checkpoint-unfinished" : "checkpoint-damaged", path,
          fmt::format("passing over `{}`: {}", printable(path), checkpoint.why),
          unfinished ? "nothing, if it is still being written or its job was cut off"
                     : "`railyard checkpoint sync` mends it from a tier that has a whole copy"};
}

}  // namespace railyard
