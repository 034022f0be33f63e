// A remote that the `rclone` program reaches, with the user's own configuration of it.
#pragma once

#include "ops/transfer/file_store.h"

namespace railyard {

// Object stores cannot rename a folder, so one that is being written or removed holds this.
inline constexpr const char* kUnfinishedFile = ".railyard-unfinished";

// Otherwise rclone takes two spellings of an accented name for one file, and leaves the other out.
inline constexpr const char* kNamesAsBytes = "--no-unicode-normalization";

// Of `rclone lsjson --recursive --files-only`. `place` is for messages.
Result<StoredFiles> read_rclone_files(std::string_view listing, const std::string& place);

class RcloneStore final : public FileStore {
 public:
  using FileStore::FileStore;

  bool is_remote() const override { return true; }
  Result<std::optional<StoreEntries>> entries(
      const std::vector<std::string>& wanted) const override;
  Result<StoredFiles> files(const std::string& folder) const override;
  Result<std::string> read(const std::string& file) const override;
  Result<void> write(const std::string& file, std::string_view content) const override;
  Result<void> remove(const std::string& folder) const override;

  // Makes `folder` hold the user's files of the local `from` and no others, but leaves out the
  // file `last`. Objects of the same size and checksum are kept.
  Result<void> upload_folder(const std::string& from, const std::string& folder,
                             const std::string& last) const;
  Result<void> upload_file(const std::string& from, const std::string& file) const;
  Result<void> remove_file(const std::string& file) const;

 private:
  Result<StoredFiles> bring(const std::string& folder, const StoredFiles& files, bool all,
                            const std::string& to) const override;
  // Its output, or nothing if rclone found no such path.
  Result<std::optional<std::string>> ask(std::vector<std::string> words,
                                         const std::vector<std::string>& paths,
                                         std::string_view input = "") const;
  // The same, where that is a failure.
  Result<std::string> run(std::vector<std::string> words, const std::vector<std::string>& paths,
                          std::string_view input = "") const;
};

}  // namespace railyard
