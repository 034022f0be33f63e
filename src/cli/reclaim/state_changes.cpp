#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "cli/flag_reader.h"
#include "cli/reclaim/reclaim_flags.h"
#include "cli/reclaim/reclaim_modes.h"
#include "cli/this_machine.h"
#include "cli/views/page.h"
#include "ops/reclaim/state/hold.h"
#include "ops/reclaim/state/journal.h"

namespace railyard {
namespace {

constexpr auto kChanges = std::to_array<std::string_view>({"--hold", "--lift-hold", "--reset"});

std::string user_name() {
  for (const char* variable : {"SUDO_USER", "USER"}) {
    if (const char* name = std::getenv(variable)) return name;
  }
  return "someone";
}

Outcome changed(std::string_view verdict, const std::string& text, Findings findings = {}) {
  return {.text = paragraph(text),
          .json = Value::map({{"verdict", verdict}}),
          .findings = std::move(findings)};
}

Outcome trouble(Findings findings) {
  return {.code = ExitCode::kToolFailure, .findings = std::move(findings)};
}

Outcome hold(const Arguments& arguments, const std::string& folder) {
  FlagReader flags(arguments);
  Seconds length;
  flags.quantity("--hold-for", length, kInHours, {.positive = true, .max = 10 * kYear / kHour});
  if (!flags.errors.empty()) return failure(flags.errors);
  Hold wanted{arguments.one("--hold").value_or(""), user_name()};
  if (flags.has("--hold-for")) wanted.until = wall_clock() + length;
  Findings warnings;
  if (std::error_code ignored; !std::filesystem::exists(folder, ignored)) {
    warnings.push_back(
        {.severity = Severity::kWarning,
         .code = "new-state-folder",
         .subject = "--state-dir",
         .message = fmt::format("no reclaim has used `{}` yet", printable(folder)),
         .remedy = "a hold works only on the machine, and in the folder, that it uses"});
  }
  const Result<Hold> standing = set_hold(folder, wanted);
  if (!standing) return trouble(standing.error());
  if (standing->until != wanted.until) {
    warnings.push_back({.severity = Severity::kWarning,
                        .code = "longer-hold",
                        .subject = "--hold-for",
                        .message = fmt::format("the hold of {} lasts longer, and stays: {}",
                                               standing->user, standing->reason),
                        .remedy = "to shorten it, first run `railyard reclaim --lift-hold`"});
  }
  const Result<Journal> journal = Journal::read(folder);
  const JournalEntry last = journal ? journal->last() : JournalEntry();
  Finding late{.code = "hold-too-late",
               .subject = "--hold",
               .message = fmt::format("the hold is set, but the journal has `{}` at {}",
                                      name_of(last.step), abbreviate(last.time)),
               .remedy = "see what became of the cluster"};
  if (last.may_have_terminated()) return trouble({late});
  late.severity = Severity::kWarning;  // it may have been built again since
  if (last.step == ReclaimStep::kReclaimed) warnings.push_back(late);
  return changed("held",
                 "The cluster is held until " +
                     (standing->until ? format_timestamp(*standing->until) + '.'
                                      : std::string("you run `railyard reclaim --lift-hold`.")),
                 warnings);
}

Outcome lift(const std::string& folder) {
  const Result<bool> lifted = lift_hold(folder);
  if (!lifted) return trouble(lifted.error());
  return changed("not-held", *lifted ? "The hold is lifted." : "There was no hold.");
}

Outcome reset(const std::string& folder) {
  Result<Journal> journal = Journal::open(folder);
  if (!journal) return trouble(journal.error());
  const Result<void> noted = journal->append({.time = format_timestamp(wall_clock()),
                                              .cluster = journal->last().cluster,
                                              .step = ReclaimStep::kReset,
                                              .detail = "by " + user_name()});
  if (!noted) return trouble(noted.error());
  return changed("reset", "Earlier releases are forgotten, so the cluster can be reclaimed again.");
}

}  // namespace

bool changes_reclaim_state(const Arguments& arguments) {
  return arguments.has("--hold-for") ||
         std::ranges::any_of(kChanges, [&](auto flag) { return arguments.has(flag); });
}

Outcome change_reclaim_state(const Arguments& arguments) {
  const auto asked =
      std::ranges::count_if(kChanges, [&](auto flag) { return arguments.has(flag); });
  if (asked != 1 || (arguments.has("--hold-for") && !arguments.has("--hold"))) {
    return failure(
        {{.code = "usage",
          .subject = "--hold",
          .message = "give one of `--hold`, `--lift-hold` and `--reset`",
          .remedy = "such as `railyard reclaim --hold 'demo on Monday' --hold-for 3d`"}});
  }
  const std::string folder = state_folder_of(arguments);
  if (arguments.has("--hold")) return hold(arguments, folder);
  return arguments.has("--reset") ? reset(folder) : lift(folder);
}

}  // namespace railyard
