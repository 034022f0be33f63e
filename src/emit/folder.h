// Puts targets' files on disk, all or none. Each folder keeps a list of what was written there,
// with digests, by which a file that the user has edited is told from one that is merely old.
#pragma once

#include <string>
#include <vector>

#include "base/finding.h"
#include "base/names.h"
#include "emit/target.h"

namespace railyard {

struct Delivery {
  std::string target;
  std::string folder;
  std::vector<EmittedFile> files;
};

enum class FileChange { kCreated, kReplaced, kUnchanged, kRemoved };

constexpr auto names_of(FileChange /*tag*/) {
  return std::to_array<Named<FileChange>>({{FileChange::kCreated, "created"},
                                           {FileChange::kReplaced, "replaced"},
                                           {FileChange::kUnchanged, "unchanged"},
                                           {FileChange::kRemoved, "removed"}});
}

struct WrittenFile {
  std::string target;
  std::string path;
  FileChange change = FileChange::kCreated;
};

// Whether files were delivered there before.
bool was_delivered_to(const std::string& folder);

// Without `force`, it refuses to replace a file that it did not write or that has changed since.
// An unedited file that its target no longer has is removed. After a failure, all is as it was.
Result<std::vector<WrittenFile>> deliver(const std::vector<Delivery>& deliveries, bool force);

}  // namespace railyard
