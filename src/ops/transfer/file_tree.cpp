#include "ops/transfer/file_tree.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <random>
#include <set>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <mntent.h>
#include <sys/stat.h>

#include "base/descriptor.h"
#include "base/text.h"

namespace railyard {
namespace {

constexpr std::string_view kTrashPrefix = ".railyard-trash-";
constexpr int64_t kLargestRead = int64_t{1} << 32;
constexpr int64_t kFurthestTime = 100'000'000'000;  // in seconds; a file may claim any

int64_t modified_us(const struct stat& status) {
  return std::clamp<int64_t>(status.st_mtim.tv_sec, -kFurthestTime, kFurthestTime) * 1'000'000 +
         status.st_mtim.tv_nsec / 1000;
}

tl::unexpected<Findings> broken_link(const std::string& path) {
  return fail({.code = kBrokenLink,
               .subject = path,
               .message = fmt::format("`{}` is a link that leads nowhere", printable(path)),
               .remedy = "bring back what it points at, or remove it"});
}

Result<void> walk(const std::string& root, const std::string& inside, StoredFiles& files,
                  std::vector<std::string>* empty_folders) {
  const auto names = list_names(root + '/' + inside);
  if (!names) return has_code(names.error(), kVanished) ? Result<void>() : fail(names.error());
  if (names->empty() && empty_folders && !inside.empty()) empty_folders->push_back(inside);
  for (const std::string& name : *names) {
    const std::string path = inside + name;
    const std::string whole = fmt::format("{}/{}", root, path);
    struct stat status{};
    // A loop of links ends here too, with ELOOP.
    if (stat(whole.c_str(), &status) != 0) {
      if (errno != ENOENT) return file_failure("read", whole, errno);
      if (lstat(whole.c_str(), &status) != 0) continue;
      return S_ISLNK(status.st_mode) ? broken_link(whole) : file_failure("read", whole, ENOENT);
    }
    if (S_ISREG(status.st_mode)) {
      files.push_back({path, status.st_size, modified_us(status)});
    } else if (S_ISDIR(status.st_mode) && !path.starts_with(kOwnFilePrefix)) {
      if (auto done = walk(root, path + '/', files, empty_folders); !done) return done;
    }
  }
  return {};
}

std::set<std::string> mount_points(const char* table) {
  std::set<std::string> points;
  FILE* file = setmntent(table, "re");
  if (!file) return points;
  mntent entry{};
  std::array<char, 16'384> line{};
  while (getmntent_r(file, &entry, line.data(), line.size())) {
    if (!hasmntopt(&entry, "noauto")) points.emplace(entry.mnt_dir);
  }
  endmntent(file);
  return points;
}

}  // namespace

void sort_by_path(StoredFiles& files) { std::ranges::sort(files, {}, &StoredFile::path); }

const StoredFile* find_file(const StoredFiles& files, std::string_view path) {
  const auto found = std::ranges::lower_bound(files, path, std::less<>(), &StoredFile::path);
  return found != files.end() && found->path == path ? &*found : nullptr;
}

int64_t total_bytes(const StoredFiles& files) {
  int64_t bytes = 0;
  for (const StoredFile& file : files) bytes += file.bytes;
  return bytes;
}

int64_t last_written_us(const StoredFiles& files) {
  int64_t latest = 0;
  for (const StoredFile& file : files) latest = std::max(latest, file.modified_us);
  return latest;
}

StoredFiles without_own_files(StoredFiles files) {
  std::erase_if(files, [](const StoredFile& f) { return f.path.starts_with(kOwnFilePrefix); });
  return files;
}

bool same_version(const StoredFile& a, const StoredFile& b) {
  return a.bytes == b.bytes && a.modified_us == b.modified_us &&
         (a.checksum.empty() || b.checksum.empty() || a.checksum == b.checksum);
}

bool stays_inside(std::string_view path) {
  return !path.empty() && path.find('\0') == std::string_view::npos &&
         std::ranges::none_of(split(path, '/'), [](std::string_view part) {
           return part.empty() || part == "." || part == "..";
         });
}

std::string parent_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

std::string resolved_path(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(whole / "", error);
  const fs::path plain = error ? whole.lexically_normal() : real;
  return plain.has_filename() ? plain : plain.parent_path();
}

bool lies_within(const std::string& path, const std::string& folder) {
  return (path + '/').starts_with(folder.ends_with('/') ? folder : folder + '/');
}

int64_t microseconds_now() {
  const auto since = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since).count();
}

std::string random_suffix() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

tl::unexpected<Findings> file_failure(std::string_view verb, const std::string& path, int error) {
  Finding finding{.code = fmt::format("cannot-{}", verb),
                  .subject = path,
                  .message = fmt::format("cannot {} `{}`: {}", verb, printable(path),
                                         lower(std::generic_category().message(error))),
                  .remedy = "check the path, its permissions and its file system"};
  if (error == ENOENT || error == ESTALE) finding.code = kVanished;
  if (error == ENOSPC || error == EDQUOT) {
    finding.code = kNoRoom;
    finding.remedy = "make room, and run this again";
  }
  return fail(std::move(finding));
}

bool has_code(const Findings& findings, std::string_view code) {
  return std::ranges::any_of(findings, [&](const Finding& f) { return f.code == code; });
}

Result<StoredFiles> list_files(const std::string& folder, std::vector<std::string>* empty_folders) {
  StoredFiles files;
  if (auto done = walk(folder, "", files, empty_folders); !done) return fail(done.error());
  sort_by_path(files);
  return files;
}

Result<std::vector<std::string>> list_names(const std::string& folder) {
  DIR* stream = opendir(folder.c_str());
  if (!stream) return file_failure("read", folder, errno);
  std::vector<std::string> names;
  for (errno = 0; const dirent* entry = readdir(stream); errno = 0) {
    if (stays_inside(entry->d_name)) names.emplace_back(entry->d_name);
  }
  const int error = errno;
  closedir(stream);
  if (error != 0) return file_failure("read", folder, error);
  std::ranges::sort(names);
  return names;
}

bool path_exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

int64_t last_written_us(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? modified_us(status) : 0;
}

Result<std::string> read_bytes(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) {
    return file_failure("read", path, errno);
  }
  if (status.st_size > kLargestRead) return file_failure("read", path, EFBIG);
  std::string bytes(status.st_size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file.number(), &bytes[done], bytes.size() - done);
    if (count < 0 && errno != EINTR) return file_failure("read", path, errno);
    if (count == 0) bytes.resize(done);
    if (count > 0) done += count;
  }
  return bytes;
}

Result<void> check_mounted(const std::string& path) {
  const std::string whole = resolved_path(path) + '/';
  for (std::string point : mount_points("/etc/fstab")) {
    if (point.ends_with('/')) point.pop_back();
    if (point.empty() || !whole.starts_with(point + '/')) continue;
    if (mount_points("/proc/self/mounts").contains(point)) continue;
    return fail(
        {.code = "tier-unreachable",
         .subject = path,
         .message = fmt::format("`{}` lies in `{}`, which is in /etc/fstab and is not mounted",
                                printable(path), printable(point)),
         .remedy = "mount it, and run this again"});
  }
  return {};
}

Result<void> make_folders(const std::string& path) {
  if (mkdir(path.c_str(), 0777) == 0 || errno == EEXIST) return {};
  if (errno != ENOENT || parent_of(path) == path) return file_failure("write", path, errno);
  if (auto made = make_folders(parent_of(path)); !made) return made;
  if (mkdir(path.c_str(), 0777) == 0 || errno == EEXIST) return {};
  return file_failure("write", path, errno);
}

Result<void> flush_path(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // Some file systems cannot flush a folder, and say so with EINVAL.
  if (file.is_open() && (fsync(file.number()) == 0 || errno == EINVAL)) return {};
  return file_failure("write", path, errno);
}

Result<void> flush_folders(const std::string& root, const StoredFiles& files) {
  std::set<std::string> folders{"."};
  for (const StoredFile& file : files) {
    for (std::string up = parent_of(file.path); folders.insert(up).second;) up = parent_of(up);
  }
  for (const std::string& folder : folders) {
    if (auto done = flush_path(fmt::format("{}/{}", root, folder)); !done) return done;
  }
  return {};
}

Result<void> move_path(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return {};
  if (errno != ENOENT) return file_failure("write", to, errno);
  if (auto made = make_folders(parent_of(to)); !made) return made;
  if (rename(from.c_str(), to.c_str()) == 0) return {};
  return file_failure("write", to, errno);
}

// The draft's name is fixed, so that the next writer takes over what a killed one left.
Result<void> replace_file(const std::string& path, std::string_view content) {
  const std::string folder = parent_of(path);
  const std::string draft =
      fmt::format("{}/{}draft-{}.tmp", folder, kOwnFilePrefix, path.substr(path.rfind('/') + 1));
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) return file_failure("write", path, errno);
  while (!content.empty()) {
    const ssize_t count = write(file.number(), content.data(), content.size());
    if (count < 0 && errno != EINTR) break;
    if (count > 0) content.remove_prefix(count);
  }
  if (content.empty() && fsync(file.number()) == 0 && rename(draft.c_str(), path.c_str()) == 0) {
    return flush_path(folder);
  }
  const int error = errno;
  unlink(draft.c_str());
  return file_failure("write", path, error);
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Result<void> discard_folder(const std::string& path) {
  const std::string folder = parent_of(path);
  const std::string trash = fmt::format("{}/{}{}", folder, kTrashPrefix, random_suffix());
  if (rename(path.c_str(), trash.c_str()) != 0) {
    return errno == ENOENT ? Result<void>() : file_failure("write", path, errno);
  }
  // Otherwise a power cut could bring back the name without the files.
  return flush_path(folder).map([&] { remove_tree(trash); });
}

void empty_trash(const std::string& folder) {
  for (const std::string& name : list_names(folder).value_or(std::vector<std::string>())) {
    if (name.starts_with(kTrashPrefix)) remove_tree(fmt::format("{}/{}", folder, name));
  }
}

}  // namespace railyard
