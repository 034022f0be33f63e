// The files that `verify` is given.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/text_stream.h"

namespace railyard {

inline constexpr size_t kMostEvidenceFiles = 500'000;

struct EvidenceFile {
  std::string path;
  std::string_view format;
  Source held{};  // what came through a pipe, which cannot be read twice

  // Each check opens its files one at a time, so memory does not grow with their number.
  Result<TextStream> open() const;
};

// `HOST` of `nodes/HOST/FILE`, or nothing.
std::string host_of_folder(const std::string& path);

struct Gathered {
  std::vector<EvidenceFile> files;  // in the order given, and a folder's by path
  Findings unreadable;              // of the files within folders
};

// Fails if a file that is named itself cannot be read or recognised. A folder is read to any depth,
// but for hidden files and the tools' own chatter under `logs`.
Result<Gathered> gather_evidence(const std::vector<std::string>& paths);

}  // namespace railyard
