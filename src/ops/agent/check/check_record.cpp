#include "ops/agent/check/check_record.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/json.h"
#include "base/files.h"
#include "base/text.h"
#include "ops/agent/sources/file_tail.h"
#include "ops/stored_format.h"
#include "readers/node/tool_output.h"

namespace railyard {

constexpr std::string_view kKind = "agent-check-state";

// Found by argument, so they cannot be in the unnamed namespace.
static void describe(Fields& f, SeenXid& xid) {
  f.field("gpu", xid.gpu);
  f.field("code", xid.code);
  f.field("words", xid.words);
  f.field("count", xid.count);
  f.field("mark", xid.mark);
  xid.fatal = true;
}

static void describe(Fields& f, CheckRecord& record) {
  f.derived("kind", kKind);
  f.derived("format_version", kStoredFormat);
  f.field("reason", record.reason);
  f.field("seen_drained", record.seen_drained);
  f.field("passes", record.passes, {.min = 0, .max = 1e9});
  f.field("drain_timestamps_s", record.drains);
  f.field("boot_id", record.boot_id);
  f.field("xids", record.xids);
  f.field("forgiven", record.forgiven);
}

void CheckRecord::note_boot(const std::string& id) {
  if (id.empty() || id == boot_id) return;
  boot_id = id;
  xids.clear();
  forgiven.clear();
}

SeenXids CheckRecord::reckon(SeenXids logged) const {
  for (const SeenXid& kept : xids) {
    const auto same = std::ranges::find_if(
        logged, [&](const SeenXid& xid) { return xid.gpu == kept.gpu && xid.code == kept.code; });
    if (same == logged.end()) {
      logged.push_back(kept);
    } else if (!same->fatal) {
      *same = kept;
    }
  }
  for (SeenXid& xid : logged) xid.fatal = xid.fatal && std::ranges::count(forgiven, xid.mark) == 0;
  return logged;
}

void CheckRecord::remember(const SeenXids& reckoned) {
  xids = reckoned;
  std::erase_if(xids, [](const SeenXid& xid) { return !xid.fatal; });
}

void CheckRecord::forgive_xids() {
  for (const SeenXid& xid : xids) forgiven.push_back(xid.mark);
  xids.clear();
}

Result<CheckRecord> load_check_record(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error) && !error) return CheckRecord();
  const Result<Value> document = read_source(path, kMB).and_then(parse_json);
  if (!document) return fail(document.error());
  const std::string version = value_under(*document, "format_version").text();
  if (Result<void> readable = check_not_newer(version, path); !readable)
    return fail(readable.error());
  if (const Value* kind = document->find("kind"); kind != nullptr && kind->text() != kKind) {
    return fail({.code = kNotACheckRecord,
                 .subject = path,
                 .message = fmt::format("`{}` is of the kind `{}`, and is not the check's state",
                                        printable(path), abbreviate(kind->text())),
                 .remedy = "check `--state-file`"});
  }
  return from_value<CheckRecord>(*document, {}, "", UnknownKeys::kIgnore);
}

Result<void> save_check_record(const std::string& path, const CheckRecord& record) {
  std::error_code ignored;  // the write reports it
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  return write_atomically(path, write_json(to_value(record)));
}

std::string read_boot_id(const std::string& procfs) {
  return read_system_file(procfs + "/sys/kernel/random/boot_id").value_or("");
}

}  // namespace railyard
