#include "ops/transfer/file_store.h"

#include <cerrno>

#include <fmt/core.h>
#include <sys/stat.h>

#include "ops/transfer/rclone_store.h"

namespace railyard {
namespace {

class LocalStore final : public FileStore {
 public:
  using FileStore::FileStore;

  bool is_remote() const override { return false; }

  Result<std::optional<StoreEntries>> entries(
      const std::vector<std::string>& wanted) const override {
    if (auto mounted = check_mounted(path()); !mounted) return fail(mounted.error());
    struct stat status{};
    if (lstat(path().c_str(), &status) != 0 && errno == ENOENT) return std::nullopt;
    if (stat(path().c_str(), &status) != 0) return file_failure("read", path(), errno);
    const auto names = wanted.empty() ? list_names(path()) : wanted;
    if (!names) return fail(names.error());
    StoreEntries found;
    for (const std::string& name : *names) {
      if (lstat(path(name).c_str(), &status) != 0) {
        if (errno == ENOENT) continue;
        return file_failure("read", path(name), errno);
      }
      const bool is_link = S_ISLNK(status.st_mode);
      if (is_link) stat(path(name).c_str(), &status);
      found.push_back({name, S_ISDIR(status.st_mode), is_link});
    }
    return found;
  }

  Result<StoredFiles> files(const std::string& folder) const override {
    return list_files(path(folder));
  }

  Result<std::string> read(const std::string& file) const override {
    return read_bytes(path(file));
  }

  Result<void> write(const std::string& file, std::string_view content) const override {
    return replace_file(path(file), content);
  }

  Result<void> remove(const std::string& folder) const override {
    return discard_folder(path(folder));
  }

 private:
  Result<StoredFiles> bring(const std::string& folder, const StoredFiles& files, bool /*all*/,
                            const std::string& to) const override {
    // A private folder stays private.
    if (struct stat status{}; stat(path(folder).c_str(), &status) == 0) {
      chmod(to.c_str(), (status.st_mode & 07777U) | 0700U);
    }
    return copy_files(path(folder), files, to, options());
  }
};

}  // namespace

FileStore::FileStore(std::string root, TransferOptions options)
    : root_(std::move(root)), options_(std::move(options)) {}

std::string FileStore::path(std::string_view inside) const {
  const bool joined =
      inside.empty() || root_.ends_with('/') || (is_remote() && root_.ends_with(':'));
  return fmt::format("{}{}{}", root_, joined ? "" : "/", inside);
}

std::string FileStore::place() const { return is_remote() ? root_ : resolved_path(root_); }

Result<StoredFiles> FileStore::fetch(const std::string& folder, const StoredFiles& files, bool all,
                                     const std::string& to) const {
  Result<StoredFiles> fetched =
      make_folders(to).and_then([&] { return check_room(to, files); }).and_then([&] {
        return bring(folder, files, all, to);
      });
  // The room is worth more to others than a copy that cannot be finished.
  if (!fetched && has_code(fetched.error(), kNoRoom)) remove_tree(to);
  return fetched;
}

std::unique_ptr<FileStore> open_store(std::string place, const TransferOptions& options) {
  while (place.size() > 1 && place.ends_with('/') && !place.ends_with(":/")) place.pop_back();
  if (place.find(':') < place.find('/')) return std::make_unique<RcloneStore>(place, options);
  return std::make_unique<LocalStore>(place, options);
}

Result<void> check_unchanged(const FileStore& store, const std::string& folder,
                             const std::string& fingerprint) {
  return store.files(folder).and_then([&](const StoredFiles& now) -> Result<void> {
    if (fingerprint_of(now) == fingerprint) return {};
    return source_changed(store.path(folder));
  });
}

bool lies_within(const FileStore& inner, const FileStore& outer) {
  return lies_within(inner.place(), outer.place());
}

}  // namespace railyard
