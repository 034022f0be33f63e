#include "ops/transfer/stage.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "ops/transfer/lease_lock.h"
#include "ops/transfer/manifest.h"

namespace railyard {
namespace {

// The source's files, with the checksums of its manifest where they are still the same files.
Result<StoredFiles> source_files(const FileStore& from, StoredFiles listed) {
  StoredFiles known;
  if (find_file(listed, kManifestFile)) {
    const Result<CopyManifest> manifest =
        from.read(kManifestFile).and_then([&](const std::string& text) {
          return parse_manifest(text, from.path(kManifestFile));
        });
    if (!manifest) return fail(manifest.error());
    known = manifest->files;
  }
  listed = without_own_files(std::move(listed));
  // A mistyped remote or a lost mount looks like this, and must not empty the copy.
  if (listed.empty()) {
    return fail({.code = kEmptyDataset,
                 .subject = from.path(),
                 .message = fmt::format("`{}` holds no file", printable(from.path())),
                 .remedy = "check the path"});
  }
  for (StoredFile& file : listed) {
    file.checksum.clear();
    const StoredFile* recorded = find_file(known, file.path);
    if (recorded && same_version(file, *recorded)) file = *recorded;
  }
  return listed;
}

class DatasetStaging {
 public:
  DatasetStaging(const FileStore& from, const FileStore& to, const StageOptions& options,
                 std::string work)
      : from_(from),
        to_(to),
        options_(options),
        work_(std::move(work)),
        store_(work_ + "/files"),
        source_(checksum_of(from.place())) {}

  Result<StagedDataset> run() {
    std::vector<std::string> empty_folders;
    const Result<StoredFiles> listed =
        from_.is_remote() ? from_.files("") : list_files(from_.path(), &empty_folders);
    if (!listed) return fail(listed.error());
    return source_files(from_, *listed)
        .and_then([&](const StoredFiles& files) {
          return read_earlier_copy(files).and_then([&] { return sort_out(files); });
        })
        .and_then([&] { return fetch(*listed); })
        .and_then([&] { return publish(empty_folders); })
        .map([&] { return result_; });
  }

 private:
  Result<void> read_earlier_copy(const StoredFiles& files) {
    Result<CopyManifest> old = read_manifest(to_.path(kManifestFile));
    has_manifest_ = old.has_value();
    if (!old && !has_code(old.error(), kNewerFormat)) old = read_manifest(old_manifest());
    if (!old) return has_code(old.error(), kNewerFormat) ? fail(old.error()) : Result<void>();
    old_ = std::move(old->files);
    has_same_source_ = old->source == source_;
    return has_same_source_ || options_.force ? Result<void>() : check_nothing_is_lost(files);
  }

  // With FROM and TO the wrong way round, or another dataset's folder, `to` may be the only copy.
  Result<void> check_nothing_is_lost(const StoredFiles& files) const {
    const auto lost = std::ranges::count_if(old_, [&](const StoredFile& old) {
      const StoredFile* file = find_file(files, old.path);
      return file == nullptr || file->bytes != old.bytes;
    });
    if (lost == 0) return {};
    return fail(
        {.code = kOtherDataset,
         .subject = to_.path(),
         .message = fmt::format("`{}` holds a copy of another source, and would lose {} of it",
                                printable(to_.path()), counted(lost, "file")),
         .remedy = "check the order of the two folders; to replace that copy, add `--force`"});
  }

  // Into those to keep and those to copy.
  Result<void> sort_out(const StoredFiles& files) {
    const Result<StoredFiles> there = list_files(to_.path());
    if (!there) return fail(there.error());
    for (const StoredFile& file : files) {
      const StoredFile* recorded = find_file(old_, file.path);
      const StoredFile* copy = find_file(*there, file.path);
      if (recorded && same_version(file, *recorded) && copy && copy->bytes == file.bytes) {
        kept_.push_back(*recorded);
      }
    }
    if (!options_.quick || !has_manifest_) {
      const Result<StoredFiles> damaged = damaged_files(to_.path(), kept_, {to_.options().threads});
      if (!damaged) return fail(damaged.error());
      std::erase_if(kept_, [&](const StoredFile& file) { return find_file(*damaged, file.path); });
    }
    std::ranges::copy_if(files, std::back_inserter(new_),
                         [&](const StoredFile& file) { return !find_file(kept_, file.path); });
    return {};
  }

  Result<void> fetch(const StoredFiles& listed) {
    if (new_.empty()) return make_folders(store_);
    to_.options().log(fmt::format("copying {}, {}", counted(std::ssize(new_), "file"),
                                  format_bytes(total_bytes(new_) * kByte)));
    // A killed run may have left files that the source has since lost.
    for (const StoredFile& left : list_files(store_).value_or(StoredFiles())) {
      if (!from_.is_remote() && !find_file(new_, left.path)) remove_tree(store_ + '/' + left.path);
    }
    Result<StoredFiles> fetched = from_.fetch("", new_, kept_.empty(), store_);
    if (!fetched) return fail(fetched.error());
    new_ = std::move(*fetched);
    return check_unchanged(from_, "", fingerprint_of(listed));
  }

  Result<void> publish(const std::vector<std::string>& empty_folders) {
    CopyManifest manifest{.files = kept_, .source = source_};
    manifest.files.insert(manifest.files.end(), new_.begin(), new_.end());
    sort_by_path(manifest.files);
    result_ = {std::ssize(manifest.files), total_bytes(manifest.files), std::ssize(new_),
               total_bytes(new_)};
    const bool fresh = !path_exists(to_.path());
    const std::string folder = fresh ? store_ : to_.path();
    const bool changes =
        !has_manifest_ || !has_same_source_ || !new_.empty() || kept_.size() != old_.size();
    if (auto moved = changes && !fresh ? move_in(manifest.files) : Result<void>(); !moved)
      return moved;
    for (const std::string& empty : empty_folders) {
      if (auto made = make_folders(fmt::format("{}/{}", folder, empty)); !made) return made;
    }
    if (!changes) return {};
    Result<void> written = replace_file(folder + '/' + kManifestFile, manifest_text(manifest));
    if (!written || !fresh) return written;
    return move_path(store_, to_.path()).and_then([&] {
      return flush_path(parent_of(to_.path()));
    });
  }

  Result<void> move_in(const StoredFiles& all) {
    if (has_manifest_) {
      const Result<void> withdrawn =
          move_path(to_.path(kManifestFile), old_manifest()).and_then([&] {
            return flush_path(to_.path());
          });
      if (!withdrawn) return withdrawn;
    }
    for (const StoredFile& file : old_) {
      if (find_file(all, file.path)) continue;
      to_.options().log("removing " + printable(to_.path(file.path)));
      result_.removed_files += unlink(to_.path(file.path).c_str()) == 0 ? 1 : 0;
      std::string folder = parent_of(file.path);
      while (folder != "." && rmdir(to_.path(folder).c_str()) == 0) folder = parent_of(folder);
    }
    for (const StoredFile& file : new_) {
      if (auto moved = move_path(store_ + '/' + file.path, to_.path(file.path)); !moved)
        return moved;
    }
    return flush_files(to_.path(), new_);
  }

  std::string old_manifest() const { return work_ + "/old-manifest.json"; }

  const FileStore& from_;
  const FileStore& to_;
  const StageOptions& options_;
  std::string work_;
  std::string store_;
  std::string source_;
  bool has_manifest_ = false;
  bool has_same_source_ = false;
  StoredFiles old_;
  StoredFiles kept_;
  StoredFiles new_;
  StagedDataset result_;
};

}  // namespace

Result<StagedDataset> stage_dataset(const FileStore& from, const FileStore& to,
                                    const StageOptions& options) {
  if (auto mounted = check_mounted(to.path()); !mounted) return fail(mounted.error());
  // Beside a folder that is still to come, and within one that exists, which may be a mount point.
  const std::string name = to.path().substr(to.path().rfind('/') + 1);
  const bool fresh = !path_exists(to.path());
  const std::string work = fresh ? fmt::format("{}/{}staging-{}", parent_of(to.path()),
                                               kOwnFilePrefix, checksum_of(name))
                                 : to.path(fmt::format("{}staging", kOwnFilePrefix));
  auto lock =
      make_folders(parent_of(work)).and_then([&] { return LeaseLock::take(work + ".lock"); });
  if (!lock) return fail(lock.error());
  if (fresh && path_exists(to.path())) {  // another run has just made it
    lock->reset();
    return stage_dataset(from, to, options);
  }
  Result<StagedDataset> staged = DatasetStaging(from, to, options, work).run();
  if (staged) remove_tree(work);
  return staged;
}

}  // namespace railyard
