#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/transfer_support.h"
#include "ops/checkpoint/retention.h"

namespace railyard {
namespace {

Outcome prune(const FileStore& tier, const RetentionRule& rule) {
  Findings findings;
  const auto verdicts = prune_checkpoints(tier, rule, findings);
  if (!verdicts) {
    append(findings, verdicts.error());
    return {.code = transfer_exit_code(findings), .findings = findings};
  }
  CheckpointTable table("Action", "Size");
  Value list = Value::list();
  int64_t removed = 0;
  int64_t bytes = 0;
  for (const RetentionVerdict& verdict : *verdicts) {
    const char* action = verdict.remove ? "remove" : "keep";
    removed += verdict.remove ? 1 : 0;
    bytes += verdict.remove ? verdict.bytes : 0;
    table.add(verdict.folder, action, format_bytes(verdict.bytes * kByte), verdict.why);
    list.push(Value::map({{"name", verdict.folder},
                          {"step", verdict.step},
                          {"size_bytes", verdict.bytes},
                          {"action", action},
                          {"reason", verdict.why}}));
  }
  std::string text = fmt::format("Nothing to remove from {}.\n", printable(tier.path()));
  if (removed > 0) {
    text = fmt::format("{} {}, {}, from {}.\n", rule.apply ? "Removed" : "Would remove",
                       counted(removed, "folder"), format_bytes(bytes * kByte),
                       printable(tier.path()));
  }
  if (!verdicts->empty()) text += '\n' + table.render();
  if (removed > 0 && !rule.apply) text += "\nThis was a dry run. Next: the same with --apply.\n";
  return {.text = text,
          .json = Value::map({{"tier", tier.path()},
                              {"dry_run", !rule.apply},
                              {"freed_bytes", bytes},
                              {"checkpoints", list}}),
          .findings = std::move(findings)};
}

Outcome run_prune(const Arguments& arguments) {
  TransferFlags flags(arguments);
  RetentionRule rule{.apply = arguments.has("--apply")};
  flags.number("--keep", rule.keep, {.min = 1});
  flags.number("--keep-every", rule.keep_every, {.min = 1});
  const Seconds interval = flags.duration("--interval").value_or(kMinute);
  const auto tier = flags.store("TIER", *arguments.one("TIER"));
  if (!arguments.has("--watch")) flags.check_exists("TIER", *tier);
  if (!flags.findings().empty()) return failure(flags.findings());
  const auto pass = [&] { return prune(*tier, rule); };
  return arguments.has("--watch") ? watch_passes(interval, pass) : pass();
}

}  // namespace

Command checkpoint_prune_command() {
  return {.name = "checkpoint prune",
          .summary = "Remove a tier's older checkpoints, as a dry run unless told otherwise",
          .example = "railyard checkpoint prune /mnt/shared/run --keep 3 --apply",
          .options = with_watch_options(
              {{"TIER", "", "a folder or an rclone remote", true},
               {"--keep", "N", "how many of the newest whole checkpoints stay (default 3)"},
               {"--keep-every", "N", "also keep each checkpoint whose step is a multiple of N"},
               {"--apply", "", "really remove checkpoints; without it, only say which would go"}},
              "1min"),
          .run = run_prune};
}

}  // namespace railyard
