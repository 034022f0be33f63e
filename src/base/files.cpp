#include "base/files.h"

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/text.h"
#include "base/text_stream.h"

namespace railyard {
namespace {

constexpr int kMostLinks = 40;  // as in Linux

tl::unexpected<Findings> cannot_write(const std::string& path, int error) {
  return fail({.code = "cannot-write",
               .subject = path,
               .message = fmt::format("cannot write `{}`: {}", path,
                                      lower(std::generic_category().message(error))),
               .remedy = "check that its folder exists, is writable and has room"});
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

// A device or a pipe, such as /dev/stdout, must be written to and not replaced.
Result<void> write_in_place(const std::string& path, std::string_view content) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (file.is_open() && write_all(file.number(), content)) return {};
  return cannot_write(path, errno);
}

// The file that `path` leads to, which need not exist yet.
std::filesystem::path follow_links(const std::string& path, std::error_code& error) {
  namespace fs = std::filesystem;
  // Resolves all but a link to a file that is not there.
  fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  std::error_code absent;
  for (int hops = 0; !error && fs::is_symlink(target, absent); ++hops) {
    if (hops == kMostLinks) {
      error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
    } else {
      target = target.parent_path() / fs::read_symlink(target, error);
    }
  }
  return target;
}

}  // namespace

Result<Source> read_source(const std::string& path, Bytes limit) {
  return TextStream::open(path, limit).and_then([&](TextStream text) { return text.rest(limit); });
}

Result<void> write_atomically(const std::string& path, std::string_view content) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_in_place(path, content);
  if (exists && access(path.c_str(), W_OK) != 0) return cannot_write(path, errno);

  std::error_code error;
  const std::filesystem::path target = follow_links(path, error);
  if (error) return cannot_write(path, error.value());
  static std::atomic<int> serial = 0;
  const std::filesystem::path draft =
      target.parent_path() / fmt::format(".railyard-{}-{}.tmp", getpid(), serial++);
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) return cannot_write(path, errno);
  if ((exists && fchmod(file.number(), old.st_mode & 07777U) != 0) ||
      !write_all(file.number(), content) || fsync(file.number()) != 0 ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    return cannot_write(path, cause);
  }
  // The rename survives a power cut only once the folder is on disk too.
  const Descriptor folder(open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) fsync(folder.number());
  return {};
}

}  // namespace railyard
