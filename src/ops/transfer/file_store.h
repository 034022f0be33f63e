// A place that holds folders of files: a folder of this host, or an rclone remote.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ops/transfer/file_copy.h"

namespace railyard {

struct StoreEntry {
  std::string name;
  bool is_folder = false;
  bool is_link = false;
};
using StoreEntries = std::vector<StoreEntry>;

// Paths are relative to the root, and "" is the root. A store that cannot be reached fails, and
// never looks empty.
class FileStore {
 public:
  FileStore(std::string root, TransferOptions options);
  virtual ~FileStore() = default;

  const TransferOptions& options() const { return options_; }
  std::string path(std::string_view inside = "") const;
  // The root, spelt the same however a local one was given.
  std::string place() const;
  virtual bool is_remote() const = 0;

  // What the root holds directly; nothing if there is no such root. If any names are `wanted`, it
  // may leave out the others.
  virtual Result<std::optional<StoreEntries>> entries(
      const std::vector<std::string>& wanted) const = 0;
  // A remote's checksums are its own MD5 sums, where it has them.
  virtual Result<StoredFiles> files(const std::string& folder) const = 0;
  virtual Result<std::string> read(const std::string& file) const = 0;
  virtual Result<void> write(const std::string& file, std::string_view content) const = 0;
  // After a kill, what is left of the folder never passes for whole.
  virtual Result<void> remove(const std::string& folder) const = 0;

  // Brings some of a folder's files to `to` on this host, as `copy_files` does. With `all`, they
  // are all that it has.
  Result<StoredFiles> fetch(const std::string& folder, const StoredFiles& files, bool all,
                            const std::string& to) const;

 private:
  virtual Result<StoredFiles> bring(const std::string& folder, const StoredFiles& files, bool all,
                                    const std::string& to) const = 0;

  std::string root_;
  TransferOptions options_;
};

// As for rclone, a colon before the first slash makes a remote.
std::unique_ptr<FileStore> open_store(std::string place, const TransferOptions& options);

// Fails with `kSourceChanged` unless the folder's listing still has this fingerprint.
Result<void> check_unchanged(const FileStore& store, const std::string& folder,
                             const std::string& fingerprint);

// Whether `inner` is `outer`, or lies within it.
bool lies_within(const FileStore& inner, const FileStore& outer);

}  // namespace railyard
