#include "ops/reclaim/state/state_folder.h"

#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "base/text.h"
#include "ops/reclaim/surroundings.h"
#include "ops/stored_format.h"
#include "readers/node/tool_output.h"

namespace railyard {

Finding state_failure(std::string_view verb, const std::string& path) {
  const std::string why = lower(std::generic_category().message(errno));
  return {.code = fmt::format("cannot-{}", verb),
          .subject = "--state-dir",
          .message = fmt::format("cannot {} `{}`: {}", verb, printable(path), why),
          .remedy = "check `--state-dir`, that its disk has room, and whether this needs `sudo`"};
}

Result<void> make_state_folder(const std::string& folder) {
  std::error_code error;
  const bool made = std::filesystem::create_directories(folder, error);
  errno = error.value();
  if (error) return fail(state_failure("write", folder));
  if (!made) return {};
  const Descriptor made_folder(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (syncfs(made_folder.number()) != 0) return fail(state_failure("write", folder));
  return {};
}

Result<Descriptor> lock_state_folder(const std::string& folder) {
  if (const Result<void> made = make_state_folder(folder); !made) return fail(made.error());
  const std::string path = folder + "/lock";
  Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock.is_open() && flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return fail(state_failure("write", path));
  return fail(reason_to_keep("already-running", "another reclaim is under way",
                             "to stop it, run `railyard reclaim --hold REASON`"));
}

Value stored_as(std::string_view kind, const Value& record) {
  Value stored = Value::map({{"kind", kind}, {"format_version", kStoredFormat}});
  merge(stored, record);
  return stored;
}

Result<void> check_stored(const Value& record, std::string_view kind, const std::string& path) {
  const std::string version = value_under(record, "format_version").text();
  if (Result<void> readable = check_not_newer(version, path); !readable) return readable;
  if (value_under(record, "kind").text() == kind && is_our_format(version)) return {};
  return fail({.code = "damaged-state",
               .subject = path,
               .message = fmt::format("`{}` holds something other than a {}", printable(path),
                                      replace_all(std::string(kind), "-", " ")),
               .remedy = "see what became of the cluster, and then move the file away"});
}

}  // namespace railyard
