#include "ops/reclaim/actions/workspace.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/format.h"
#include "base/process.h"
#include "base/text.h"
#include "ops/transfer/rclone_store.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;

constexpr int kNoSuchFolder = 3;  // rclone's exit code

tl::unexpected<Findings> bad_workspace(const std::string& path, const std::string& why) {
  return fail(
      {.code = "bad-workspace",
       .subject = "--workspace-dir",
       .message = fmt::format("`{}` {}", printable(path), why),
       .remedy = "check that the workspace is mounted, and that this user can read it all"});
}

tl::unexpected<Findings> unreadable(const std::string& path, const std::error_code& error) {
  return bad_workspace(path, "cannot be read: " + lower(error.message()));
}

tl::unexpected<Findings> archive_failure(std::string code, std::string message,
                                         std::string remedy) {
  return fail({.code = std::move(code),
               .subject = "--archive",
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

// rclone's filters are patterns.
std::string literal(std::string_view path) {
  std::string pattern = "/";
  for (const char c : path) {
    if (std::string_view("\\*?[]{}").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

Result<std::string> transfer(const WorkspaceOptions& options, std::vector<std::string> command) {
  command.insert(command.begin(), options.rclone);
  for (const std::string& path : options.excluded) {
    command.push_back("--exclude=" + literal(path));
    command.push_back("--exclude=" + literal(path) + "/**");
  }
  command.insert(command.end(),
                 {"--links", kNamesAsBytes, "--quiet", "--", options.folder, options.archive});
  return output_of(command, {.timeout = options.timeout});
}

// The sum of these does not depend on the order in which a folder is listed.
uint64_t digest_of(const std::string& path, const struct stat& status) {
  return std::hash<std::string>{}(fmt::format("{} {} {}.{} {}.{}", path, status.st_size,
                                              status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                              status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

}  // namespace

Result<void> probe_archive(const WorkspaceOptions& options) {
  // A mount point may hold stray files, and takes whatever is copied to it.
  for (const std::string& path : {options.folder, options.archive}) {
    if (!path.starts_with('/')) continue;
    if (Result<void> mounted = check_mounted(path); !mounted) return mounted;
  }
  std::error_code error;
  const bool empty = fs::directory_iterator(options.folder, error) == fs::directory_iterator();
  if (error) return unreadable(options.folder, error);
  if (empty) return bad_workspace(options.folder, "is empty");
  const Result<ProcessResult> listed =
      run_process({options.rclone, "lsf", "--max-depth=1", "--dirs-only", "--", options.archive},
                  {.timeout = 5 * kMinute});
  if (listed && (listed->exit_code == 0 || listed->exit_code == kNoSuchFolder)) return {};
  return archive_failure("archive-unreachable",
                         "the archive cannot be listed: " +
                             (listed ? abbreviate(split(trim(listed->errors), '\n').back(), 300)
                                     : listed.error().front().message),
                         "install rclone, and check that `rclone lsf` can list the archive");
}

Result<WorkspaceCensus> count_workspace(const WorkspaceOptions& options) {
  WorkspaceCensus census;
  std::error_code error;
  for (fs::recursive_directory_iterator next(options.folder, error), end; !error && next != end;
       next.increment(error)) {
    const std::string path = next->path().lexically_relative(options.folder).string();
    struct stat status{};
    if (std::ranges::find(options.excluded, path) != options.excluded.end()) {
      next.disable_recursion_pending();
    } else if (lstat(next->path().c_str(), &status) != 0) {
      return unreadable(next->path().string(), {errno, std::generic_category()});
    } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
      ++census.files;
      census.size += static_cast<double>(status.st_size) * kByte;
      census.digest += digest_of(path, status);
    }
  }
  if (error) return unreadable(options.folder, error);
  if (census.files == 0) return bad_workspace(options.folder, "holds no file");
  return census;
}

Result<void> copy_workspace(const WorkspaceOptions& options) {
  const Result<std::string> copied = transfer(options, {"copy", "--create-empty-src-dirs"});
  if (copied) return {};
  return archive_failure("archive-failed",
                         "the workspace was not archived: " + copied.error().front().message,
                         "check the archive's store; the next attempt keeps what was copied");
}

Result<void> verify_workspace(const WorkspaceOptions& options, const WorkspaceCensus& census,
                              const std::string& report) {
  const auto unverified = [&](const std::string& why) {
    return archive_failure(
        "archive-unverified", "the archive is not a whole copy: " + why,
        fmt::format("`{}` marks good files with `=`; delete from the archive any that has `*`",
                    printable(report)));
  };
  if (Result<void> emptied = write_atomically(report, ""); !emptied) return emptied;
  const Result<std::string> checked =
      transfer(options, {"check", "--one-way", "--download", "--combined=" + report});
  if (!checked) return unverified(checked.error().front().message);
  // A filter in rclone's own settings would hide a file from the copy and from the check alike.
  int64_t matched = 0;
  std::ifstream lines(report);
  for (std::string line; std::getline(lines, line);) matched += line.starts_with("= ") ? 1 : 0;
  if (matched == census.files) return {};
  return unverified(fmt::format("rclone matched {}, and the workspace held {}",
                                counted(matched, "file"), format_integer(census.files)));
}

}  // namespace railyard
