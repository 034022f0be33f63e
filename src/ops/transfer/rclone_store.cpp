#include "ops/transfer/rclone_store.h"

#include <algorithm>
#include <cerrno>
#include <cmath>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/document/json.h"
#include "base/encoding.h"
#include "base/process.h"
#include "base/text.h"
#include "ops/transfer/manifest.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr int kNoSuchFolder = 3;  // rclone's exit codes
constexpr int kNoSuchFile = 4;
constexpr double kLargestObject = 1e15;
constexpr const char* kOwnFiles = "--exclude=/.railyard-**";

// Otherwise rclone would take a local path with a colon for a remote.
std::string local(const std::string& path) { return path.starts_with('/') ? path : "./" + path; }

tl::unexpected<Findings> unreachable(const std::string& place, std::string_view cause) {
  return fail(
      {.code = "tier-unreachable",
       .subject = place,
       .message =
           fmt::format("rclone failed on `{}`: {}", printable(place), abbreviate(cause, 400)),
       .remedy =
           "check the remote with `rclone lsd`; for a local path with a colon, begin with `./`"});
}

// `lsjson` prints a list with an item on each line, and one line at a time takes little memory.
template <typename Use>
Result<void> for_each_item(std::string_view listing, const std::string& place, Use use) {
  if (!trim(listing).ends_with(']')) return unreachable(place, "its listing is cut short");
  for (std::string_view line : split(listing, '\n')) {
    if (!line.starts_with('{')) continue;
    if (line.ends_with(',')) line.remove_suffix(1);
    const Result<Value> item = parse_json(make_source(place, std::string(line)));
    if (!item || !item->find("Size") || !item->find("IsDir") ||
        std::abs(item->find("Size")->number()) > kLargestObject) {
      return unreachable(place, "its listing cannot be read");
    }
    const Seconds modified = parse_moment(value_under(*item, "ModTime").text()).value_or(Seconds());
    use(*item, std::llround(modified / kMicrosecond));
  }
  return {};
}

// rclone writes unusual names its own way, so a download is known by what arrived.
Result<StoredFiles> match_download(const StoredFiles& wanted, const std::string& from,
                                   const std::string& to) {
  Result<StoredFiles> arrived = list_files(to);
  if (!arrived) return arrived;
  if (arrived->size() != wanted.size() || total_bytes(*arrived) != total_bytes(wanted)) {
    return source_changed(from);
  }
  for (StoredFile& file : *arrived) {
    if (const StoredFile* known = find_file(wanted, file.path)) file = *known;
  }
  const auto is_lost = [&](const StoredFile& file) {
    return !file.checksum.empty() && !find_file(*arrived, file.path);
  };
  if (std::ranges::any_of(wanted, is_lost)) return source_changed(from);
  return arrived;
}

}  // namespace

Result<StoredFiles> read_rclone_files(std::string_view listing, const std::string& place) {
  StoredFiles found;
  const auto add = [&](const Value& item, int64_t modified_us) {
    found.push_back({value_under(item, "Path").text(),
                     static_cast<int64_t>(item.find("Size")->number()), modified_us,
                     value_under(item, "Hashes/md5").text()});
  };
  if (auto done = for_each_item(listing, place, add); !done) {
    return fail(done.error());
  }
  for (const StoredFile& file : found) {
    if (!stays_inside(file.path)) return unreachable(place, "an object's name leaves its folder");
  }
  sort_by_path(found);
  return found;
}

Result<std::optional<std::string>> RcloneStore::ask(std::vector<std::string> words,
                                                    const std::vector<std::string>& paths,
                                                    std::string_view input) const {
  words.insert(words.begin(), options().rclone);
  // With its own defaults, rclone takes many minutes to give up on a store that is gone.
  words.insert(words.end(), {"--contimeout=15s", "--timeout=2m", "--retries=2",
                             "--low-level-retries=3", "--ask-password=false", kNamesAsBytes,
                             fmt::format("--transfers={}", options().threads)});
  if (const auto rate = options().bandwidth) {
    words.push_back(fmt::format("--bwlimit={:.0f}B", std::max(1.0, *rate * kSecond / kByte)));
  }
  words.emplace_back("--");
  words.insert(words.end(), paths.begin(), paths.end());
  Result<ProcessResult> done =
      run_process(words, {.timeout = kWeek, .most_output = 4 * kGiB, .input = std::string(input)});
  if (!done) return fail(done.error());
  if (done->exit_code == 0) return std::move(done->output);
  if (done->exit_code == kNoSuchFolder || done->exit_code == kNoSuchFile) return std::nullopt;
  const std::string_view said = trim(done->errors);
  if (said.find("no space left on device") != std::string_view::npos) {
    return file_failure("write", paths.back(), ENOSPC);
  }
  return unreachable(path(), said.substr(said.rfind('\n') + 1));
}

Result<std::string> RcloneStore::run(std::vector<std::string> words,
                                     const std::vector<std::string>& paths,
                                     std::string_view input) const {
  Result<std::optional<std::string>> output = ask(std::move(words), paths, input);
  if (!output) return fail(output.error());
  if (!*output) return file_failure("read", paths.front(), ENOENT);
  return std::move(**output);
}

Result<std::optional<StoreEntries>> RcloneStore::entries(
    const std::vector<std::string>& /*wanted*/) const {
  const auto listing = ask({"lsjson", "--no-mimetype", "--no-modtime"}, {path()});
  if (!listing) return fail(listing.error());
  if (!*listing) return std::nullopt;
  StoreEntries found;
  const auto add = [&](const Value& item, int64_t /*modified_us*/) {
    found.push_back({value_under(item, "Name").text(), item.find("IsDir")->boolean()});
  };
  return for_each_item(**listing, path(), add).map([&] { return std::optional(std::move(found)); });
}

Result<StoredFiles> RcloneStore::files(const std::string& folder) const {
  const auto listing =
      ask({"lsjson", "--recursive", "--files-only", "--no-mimetype", "--hash-type=md5"},
          {path(folder)});
  if (!listing) return fail(listing.error());
  return read_rclone_files(listing->value_or("[]"), path(folder));
}

Result<std::string> RcloneStore::read(const std::string& file) const {
  return run({"cat"}, {path(file)});
}

Result<void> RcloneStore::write(const std::string& file, std::string_view content) const {
  return run({"rcat"}, {path(file)}, content).map([](const std::string&) {});
}

Result<void> RcloneStore::remove_file(const std::string& file) const {
  return ask({"deletefile"}, {path(file)}).map([](const auto&) {});
}

Result<void> RcloneStore::remove(const std::string& folder) const {
  const std::string flag = folder + '/' + kUnfinishedFile;
  return write(flag, "being removed\n")
      .and_then([&] {
        return ask({"delete", fmt::format("--exclude=/{}", kUnfinishedFile)}, {path(folder)});
      })
      .and_then([&](const auto&) { return ask({"purge"}, {path(folder)}); })
      .map([](const auto&) {});
}

Result<void> RcloneStore::upload_folder(const std::string& from, const std::string& folder,
                                        const std::string& last) const {
  return run({"sync", "--copy-links", kOwnFiles, "--exclude=/" + last, "--checksum"},
             {local(from), path(folder)})
      .map([](const std::string&) {});
}

Result<void> RcloneStore::upload_file(const std::string& from, const std::string& file) const {
  return run({"copyto", "--copy-links", "--ignore-times"}, {local(from), path(file)})
      .map([](const std::string&) {});
}

Result<StoredFiles> RcloneStore::bring(const std::string& folder, const StoredFiles& files,
                                       bool all, const std::string& to) const {
  std::string names;
  for (const StoredFile& file : files) names += all ? "" : file.path + '\n';
  TransferOptions reading = options();
  reading.bandwidth.reset();
  Result<StoredFiles> arrived =
      run({"sync", "--delete-excluded", all ? kOwnFiles : "--files-from-raw=-"},
          {path(folder), local(to)}, names)
          .and_then([&](const std::string&) { return match_download(files, path(folder), to); })
          .and_then(
              [&](StoredFiles found) { return with_checksums(to, std::move(found), reading); });
  if (arrived) return flush_files(to, *arrived).map([&] { return std::move(*arrived); });
  if (Finding& why = arrived.error().front(); why.code == kChecksumMismatch) {
    remove_tree(why.subject);  // or rclone would keep it
    why.subject = replace_all(why.subject, to, path(folder));
    why.message = replace_all(why.message, printable(to), printable(path(folder)));
  }
  return arrived;
}

}  // namespace railyard
