// A checkpoint's way to an object store.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "ops/checkpoint/delivery.h"
#include "ops/transfer/rclone_store.h"

namespace railyard {
namespace {

// The flag names what is being uploaded. Only an upload of the same files is resumed, since a store
// without checksums could not tell one save's shards from another's.
Result<void> raise_flag(const RcloneStore& to, const std::string& folder,
                        const std::string& content) {
  const std::string flag = folder + '/' + kUnfinishedFile;
  const Result<StoredFiles> there = to.files(folder);
  if (!there) return fail(there.error());
  if (find_file(*there, kUnfinishedFile)) {
    const Result<std::string> earlier = to.read(flag);
    if (!earlier) return fail(earlier.error());
    if (*earlier == content) return {};
  }
  return (there->empty() ? Result<void>() : to.remove(folder)).and_then([&] {
    return to.write(flag, content);
  });
}

// The marker follows the shards, for those who read the store without railyard.
Result<void> upload(const CheckpointRoute& route, const RcloneStore& to, const std::string& folder,
                    CopyManifest manifest) {
  const InspectedCheckpoint& own = route.own;
  const std::string source = route.from.path(own.name.folder);
  const auto upload_marker = [&] {
    if (!find_file(own.files, kMarkerFile)) return Result<void>();
    return to.upload_file(source + '/' + kMarkerFile, folder + '/' + kMarkerFile);
  };
  const Result<StoredFiles> objects =
      raise_flag(to, folder, own.fingerprint + '\n')
          .and_then([&] { return to.upload_folder(source, folder, kMarkerFile); })
          .and_then(upload_marker)
          .and_then([&] { return check_unchanged(route.from, own.name.folder, own.fingerprint); })
          .and_then([&] { return to.files(folder); });
  if (!objects) return fail(objects.error());
  manifest.objects = without_own_files(*objects);
  if (manifest.objects.size() != own.files.size() ||
      total_bytes(manifest.objects) != total_bytes(own.files)) {
    return source_changed(to.path(folder));
  }
  return to.write(folder + '/' + kManifestFile, manifest_text(manifest)).and_then([&] {
    return to.remove_file(folder + '/' + kUnfinishedFile);
  });
}

// A remote cannot set a folder aside, so an upload would delete these.
bool holds_files_of_others(const CheckpointRoute& route) {
  if (!route.held || route.held->is_ours || route.held->is_whole()) return false;
  return std::ranges::any_of(route.held->files, [&](const StoredFile& file) {
    return find_file(route.own.files, file.path) == nullptr;
  });
}

}  // namespace

Result<CheckpointDelivery> archive_checkpoint(const CheckpointRoute& route, const RcloneStore& to) {
  const InspectedCheckpoint& own = route.own;
  if (!own.is_whole()) return CheckpointDelivery{Arrival::kWaiting, own.why};
  if (is_same_checkpoint(route)) return CheckpointDelivery{};
  if (std::string why = reason_to_keep(route); !why.empty())
    return CheckpointDelivery{Arrival::kSkipped, why};
  if (holds_files_of_others(route)) {
    return CheckpointDelivery{Arrival::kSkipped, "the destination has other files under its name"};
  }
  const int64_t bytes = total_bytes(own.files);
  to.options().log(fmt::format("uploading {}, {}, to {}", own.name.name,
                               format_bytes(bytes * kByte), printable(to.path())));
  Result<StoredFiles> files =
      with_checksums(route.from.path(own.name.folder), own.files, to.options());
  if (!files) return fail(files.error());
  const CopyManifest manifest{
      .files = std::move(*files),
      .save = own.manifest ? own.manifest->save : SaveIdentity{.saved_us = own.saved_us}};
  const auto upload_as = [&](const std::string& folder) {
    return upload(route, to, folder, manifest);
  };
  const std::string spare = own.name.name + std::string(kReplacementSuffix);
  const Result<void> done =
      route.held && route.held->is_whole()
          ? upload_as(spare).and_then([&] { return upload_as(own.name.name); }).and_then([&] {
              return to.remove(spare);
            })
          : upload_as(own.name.name);
  return done.map([&] { return CheckpointDelivery{Arrival::kCopied, "", bytes}; });
}

}  // namespace railyard
