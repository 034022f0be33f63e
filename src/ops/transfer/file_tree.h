// Folders of files as bytes: listing them, and changing them so that a crash at any moment is safe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"

namespace railyard {

// Begins the name of everything that railyard keeps beside a user's files.
inline constexpr std::string_view kOwnFilePrefix = ".railyard-";

// Codes of the findings that callers act on.
inline constexpr const char* kVanished = "file-vanished";
inline constexpr const char* kBrokenLink = "broken-link";
inline constexpr const char* kNoRoom = "disk-full";
inline constexpr const char* kSourceChanged = "source-changed";
inline constexpr const char* kChecksumMismatch = "checksum-mismatch";

// Sizes and times are exact integers, since they are compared for equality.
struct StoredFile {
  std::string path;  // within its folder; any bytes
  int64_t bytes = 0;
  int64_t modified_us = 0;  // since 1970
  std::string checksum{};   // empty if it is not known
};
using StoredFiles = std::vector<StoredFile>;  // in the order of their paths

void sort_by_path(StoredFiles& files);
const StoredFile* find_file(const StoredFiles& files, std::string_view path);
int64_t total_bytes(const StoredFiles& files);
// The latest of their times, or 0.
int64_t last_written_us(const StoredFiles& files);
StoredFiles without_own_files(StoredFiles files);
// The same size and time, and the same checksum if both have one.
bool same_version(const StoredFile& a, const StoredFile& b);

// Whether the path is relative, and has no empty, `.` or `..` part.
bool stays_inside(std::string_view path);
std::string parent_of(const std::string& path);
// Absolute, with links followed as far as it exists, and with no slash at its end.
std::string resolved_path(const std::string& path);
// Whether it is the folder or lies below it, by their spelling alone.
bool lies_within(const std::string& path, const std::string& folder);
int64_t microseconds_now();
// For a name that no other host will choose.
std::string random_suffix();

// `verb` is `read` or `write`.
tl::unexpected<Findings> file_failure(std::string_view verb, const std::string& path, int error);
bool has_code(const Findings& findings, std::string_view code);

// Every file below a folder, with links followed. A folder that is not there has none.
Result<StoredFiles> list_files(const std::string& folder,
                               std::vector<std::string>* empty_folders = nullptr);
// What a folder holds directly, in order.
Result<std::vector<std::string>> list_names(const std::string& folder);
bool path_exists(const std::string& path);
// When a file, or a folder's list of names, last changed; 0 if it is not there.
int64_t last_written_us(const std::string& path);
Result<std::string> read_bytes(const std::string& path);

// Fails if /etc/fstab puts a file system above the path that is not mounted. Its mount point would
// otherwise pass for an empty folder.
Result<void> check_mounted(const std::string& path);

Result<void> make_folders(const std::string& path);
// Puts a file, or a folder's entries, on disk.
Result<void> flush_path(const std::string& path);
// The same for the folders that lead to these files.
Result<void> flush_folders(const std::string& root, const StoredFiles& files);
// Renames, making the folders that `to` needs.
Result<void> move_path(const std::string& from, const std::string& to);
// In one step and durably. A path must have one writer at a time.
Result<void> replace_file(const std::string& path, std::string_view content);
// Removes what it can, and follows no link.
void remove_tree(const std::string& path);
// Takes a folder out of sight in one step, and then removes it.
Result<void> discard_folder(const std::string& path);
// Finishes what `discard_folder` began in this folder before a kill.
void empty_trash(const std::string& folder);

}  // namespace railyard
