#include "ops/reclaim/state/hold.h"

#include <cerrno>

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/dates.h"
#include "base/document/json.h"
#include "base/files.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "ops/reclaim/state/state_folder.h"
#include "ops/reclaim/surroundings.h"
#include "ops/stored_format.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr std::string_view kKind = "reclaim-hold";

std::string path_in(const std::string& folder) { return folder + "/hold.json"; }

Findings held(const std::string& words) {
  return {reason_to_keep("held", words, "to lift it, run `railyard reclaim --lift-hold`")};
}

// One whose end cannot be read has none.
Result<std::optional<Hold>> read_hold(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 && errno == ENOENT) return std::nullopt;
  const Result<Value> record = read_source(path, kMB).and_then(parse_json);
  if (!record) return fail(record.error());
  if (Result<void> ours = check_stored(*record, kKind, path); !ours) return fail(ours.error());
  const auto text = [&](std::string_view key) {
    return abbreviate(value_under(*record, key).text(), 200);
  };
  Hold hold{text("reason"), text("user")};
  if (const Parsed<Seconds> until = parse_moment(text("until"))) hold.until = *until;
  return hold;
}

bool is_of_newer_format(const Result<std::optional<Hold>>& hold) {
  return !hold && hold.error().front().code == kNewerFormat;
}

bool outlasts(const Hold& one, const Hold& other) {
  return other.until && (!one.until || *one.until > *other.until);
}

}  // namespace

Result<Hold> set_hold(const std::string& folder, const Hold& hold) {
  const std::string path = path_in(folder);
  const Result<std::optional<Hold>> earlier = read_hold(path);
  if (is_of_newer_format(earlier)) return fail(earlier.error());
  if (earlier && *earlier && outlasts(**earlier, hold)) return **earlier;
  Value record = Value::map({{"reason", hold.reason}, {"user", hold.user}});
  if (hold.until) record.set("until", format_timestamp(*hold.until));
  return make_state_folder(folder)
      .and_then([&] { return write_atomically(path, write_json(stored_as(kKind, record))); })
      .map([&] { return hold; });
}

Result<bool> lift_hold(const std::string& folder) {
  const std::string path = path_in(folder);
  if (const auto hold = read_hold(path); is_of_newer_format(hold)) return fail(hold.error());
  if (unlink(path.c_str()) == 0) return true;
  if (errno == ENOENT) return false;
  return fail(state_failure("write", path));
}

Findings obstacles_in_hold(const std::string& folder, Seconds now) {
  const std::string path = path_in(folder);
  const Result<std::optional<Hold>> read = read_hold(path);
  if (is_of_newer_format(read)) {
    const Finding& why = read.error().front();
    return {
        reason_to_keep("held", "a hold that cannot be read counts: " + why.message, why.remedy)};
  }
  if (!read)
    return held(fmt::format("`{}` cannot be read, and so counts as a hold", printable(path)));
  if (!*read) return {};
  const Hold& hold = **read;
  if (hold.until && *hold.until <= now) return {};
  return held(fmt::format("{} holds the cluster{}: {}", hold.user,
                          hold.until ? " until " + format_timestamp(*hold.until) : "",
                          hold.reason));
}

}  // namespace railyard
