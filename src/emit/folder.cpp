#include "emit/folder.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <ranges>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/format_version.h"
#include "base/text.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLedger = ".railyard-files";
constexpr std::string_view kLedgerKind = "railyard-files";
constexpr std::string_view kLedgerFormat = "1.0";

std::string digest_of(std::string_view content) {
  Digest digest;
  for (const char byte : content) digest.add(static_cast<unsigned char>(byte));
  return digest.hex();
}

bool is_there(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

// Byte for byte; nothing unless it is a plain file that can be read.
std::optional<std::string> content_of(const fs::path& path) {
  std::error_code absent;
  if (!fs::is_regular_file(fs::symlink_status(path, absent))) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

struct Record {
  std::string digest;
  std::string target;
};
using Ledger = std::map<std::string, Record>;  // by path

// "railyard-files 1.0", and then lines of "digest target path". A path that leaves the folder is
// none of ours.
Result<Ledger> read_ledger(const fs::path& folder) {
  const std::string file = (folder / kLedger).string();
  std::istringstream lines(content_of(file).value_or(""));
  Ledger ledger;
  std::string kind;
  std::string version;
  if (!(lines >> kind >> version) || kind != kLedgerKind) return ledger;
  if (major_of(version) != major_of(kLedgerFormat)) {
    Finding other = unreadable_format(fmt::format("`{}`", file), version, kLedgerFormat);
    other.subject = file;
    other.remedy = "use the railyard that wrote it, or choose another folder";
    return fail(std::move(other));
  }
  Record record;
  for (std::string path;
       lines >> record.digest >> record.target >> std::ws && std::getline(lines, path);) {
    if (!path.starts_with('/') && path.find("..") == std::string::npos) ledger[path] = record;
  }
  return ledger;
}

std::string ledger_text(const Ledger& ledger) {
  std::string text = fmt::format("{} {}\n", kLedgerKind, kLedgerFormat);
  for (const auto& [path, record] : ledger) {
    text += fmt::format("{} {} {}\n", record.digest, record.target, path);
  }
  return text;
}

struct Step {
  fs::path path;
  std::optional<std::string> content;  // absent: remove the file
  bool executable = false;
};

struct Plan {
  std::vector<Step> steps;
  std::vector<WrittenFile> files;
  Findings refusals;
};

void plan_delivery(const Delivery& delivery, bool force, Plan& plan) {
  const fs::path folder = delivery.folder;
  const Result<Ledger> listed = read_ledger(folder);
  if (!listed) return append(plan.refusals, listed.error());
  const Ledger& before = *listed;
  const auto is_unedited = [&](const std::string& name, const std::optional<std::string>& content) {
    return content && before.contains(name) && before.at(name).digest == digest_of(*content);
  };
  Ledger after = before;
  std::erase_if(after, [&](const auto& entry) { return entry.second.target == delivery.target; });
  for (const EmittedFile& file : delivery.files) {
    const fs::path path = folder / file.path;
    const std::optional<std::string> old = content_of(path);
    FileChange change = is_there(path) ? FileChange::kReplaced : FileChange::kCreated;
    if (old == file.content) change = FileChange::kUnchanged;
    if (change == FileChange::kReplaced && !force && !is_unedited(file.path, old)) {
      plan.refusals.push_back(
          {.code = "edited-file",
           .subject = path.string(),
           .message =
               fmt::format("`{}` has been edited, or was not written by railyard", path.string()),
           .remedy = "move it away, choose another folder, or add `--force` to replace it"});
    }
    if (change != FileChange::kUnchanged)
      plan.steps.push_back({path, file.content, file.executable});
    plan.files.push_back({delivery.target, path.string(), change});
    after[file.path] = {digest_of(file.content), delivery.target};
  }
  for (const std::string& name : std::views::keys(before)) {
    if (after.contains(name) || !is_unedited(name, content_of(folder / name))) continue;
    plan.steps.push_back({folder / name, std::nullopt});
    plan.files.push_back({delivery.target, (folder / name).string(), FileChange::kRemoved});
  }
  if (const std::string text = ledger_text(after); text != content_of(folder / kLedger)) {
    plan.steps.push_back({folder / kLedger, text});
  }
}

// Old files are set aside by renaming, so that putting them back needs no room on the disk.
class Transaction {
 public:
  Transaction() = default;
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  ~Transaction() {
    std::error_code ignored;
    for (const auto& [from, to] : std::views::reverse(renames_)) fs::rename(to, from, ignored);
    for (const fs::path& path : std::views::reverse(made_)) fs::remove(path, ignored);
  }

  // Throws `filesystem_error`.
  void run(const std::vector<Step>& steps) {
    for (size_t i = 0; i < steps.size(); ++i) draft(steps[i], beside(steps[i], i, "new"));
    for (size_t i = 0; i < steps.size(); ++i) {
      if (is_there(steps[i].path)) rename(steps[i].path, beside(steps[i], i, "old"));
      if (steps[i].content) rename(beside(steps[i], i, "new"), steps[i].path);
    }
    renames_.clear();
    made_.clear();
    std::error_code ignored;
    for (size_t i = 0; i < steps.size(); ++i) fs::remove(beside(steps[i], i, "old"), ignored);
  }

 private:
  static fs::path beside(const Step& step, size_t index, std::string_view age) {
    return step.path.parent_path() / fmt::format(".railyard-{}-{}.{}", getpid(), index, age);
  }

  void make_folder(const fs::path& folder) {
    if (folder.empty() || fs::is_directory(folder)) return;
    make_folder(folder.parent_path());
    if (fs::create_directory(folder)) made_.push_back(folder);
  }

  void draft(const Step& step, const fs::path& path) {
    if (!step.content) return;
    if (fs::is_directory(fs::symlink_status(step.path))) {
      throw fs::filesystem_error("", step.path, std::make_error_code(std::errc::is_a_directory));
    }
    make_folder(path.parent_path());
    // Not synced: a design has up to tens of thousands of files, and can give them again.
    made_.push_back(path);
    std::ofstream file(path, std::ios::binary);
    file << *step.content;
    file.close();
    if (!file) throw fs::filesystem_error("", step.path, {errno, std::generic_category()});
    if (step.executable) {
      fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                      fs::perm_options::add);
    }
  }

  void rename(const fs::path& from, const fs::path& to) {
    fs::rename(from, to);
    renames_.emplace_back(from, to);
  }

  std::vector<fs::path> made_;
  std::vector<std::pair<fs::path, fs::path>> renames_;
};

}  // namespace

bool was_delivered_to(const std::string& folder) { return is_there(fs::path(folder) / kLedger); }

Result<std::vector<WrittenFile>> deliver(const std::vector<Delivery>& deliveries, bool force) {
  Plan plan;
  for (const Delivery& delivery : deliveries) plan_delivery(delivery, force, plan);
  if (!plan.refusals.empty()) return fail(std::move(plan.refusals));
  try {
    Transaction().run(plan.steps);
    return std::move(plan.files);
  } catch (const fs::filesystem_error& error) {
    const std::string path = error.path1().string();
    return fail(
        {.code = "cannot-write",
         .subject = path,
         .message = fmt::format("cannot write `{}`: {}", path, lower(error.code().message())),
         .remedy = "give a folder that is writable and has room"});
  }
}

}  // namespace railyard
