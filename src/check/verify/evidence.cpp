#include "check/verify/evidence.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/format.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;

constexpr Bytes kLargestPiped = kGB;

Result<EvidenceFile> identify(const std::string& path) {
  Result<TextStream> text = TextStream::open(path, kLargestEvidence);
  const Result<const Format*> format = text.and_then(recognise);
  if (!format) return fail(format.error());
  EvidenceFile evidence{text->name(), (*format)->name};
  std::error_code ignored;
  if (path != "-" && fs::is_regular_file(path, ignored)) return evidence;
  return text->rest(kLargestPiped).map([&](const Source& whole) {
    evidence.held = whole;
    return evidence;
  });
}

Result<std::vector<std::string>> files_under(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::error_code ignored;
    if (name.starts_with('.') ||
        (name == "logs" && fs::exists(entry->path().parent_path() / "steps.tsv", ignored))) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored)) {
      paths.push_back(entry->path().string());
    }
    if (paths.size() > kMostEvidenceFiles) break;
  }
  std::string trouble = error ? "cannot be read: " + lower(error.message()) : "";
  if (!error && paths.empty()) trouble = "holds no file";
  if (paths.size() > kMostEvidenceFiles)
    trouble = "holds over " + counted(kMostEvidenceFiles, "file");
  if (!trouble.empty()) {
    return fail({.code = "cannot-read",
                 .subject = folder,
                 .message = fmt::format("the folder `{}` {}", folder, trouble),
                 .remedy = "give the folder that the acceptance job filled"});
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

Result<TextStream> EvidenceFile::open() const {
  if (held) return TextStream::of(path, held->text);
  return TextStream::open(path, kLargestEvidence);
}

std::string host_of_folder(const std::string& path) {
  std::error_code ignored;
  const fs::path folder = fs::absolute(path, ignored).lexically_normal().parent_path();
  return folder.parent_path().filename() == "nodes" ? folder.filename().string() : "";
}

Result<Gathered> gather_evidence(const std::vector<std::string>& paths) {
  Gathered gathered;
  Findings errors;
  std::set<fs::path> seen;  // a file that is given twice must not pass for two nodes
  const auto add = [&](const std::string& path, Findings& failures) {
    std::error_code ignored;
    const fs::path real = fs::canonical(path, ignored);
    if (!seen.insert(real.empty() ? fs::path(path) : real).second) return;
    if (Result<EvidenceFile> evidence = identify(path)) {
      gathered.files.push_back(std::move(*evidence));
    } else {
      append(failures, evidence.error());
    }
  };
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      add(path, errors);
    } else if (const auto within = files_under(path)) {
      for (const std::string& file : *within) add(file, gathered.unreadable);
    } else {
      append(errors, within.error());
    }
  }
  if (!errors.empty()) return fail(std::move(errors));
  for (Finding& error : gathered.unreadable) {
    if (error.code == "unknown-format")
      error.remedy = "run its step again; if it is no evidence, move it out of the folder";
  }
  return gathered;
}

}  // namespace railyard
