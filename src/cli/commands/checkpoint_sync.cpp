#include "ops/checkpoint/checkpoint_sync.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/this_machine.h"
#include "cli/transfer_support.h"

namespace railyard {
namespace {

constexpr Seconds kUsualInterval = 2 * kSecond;

std::string headline(const SyncPass& pass, const FileStore& from, const FileStore& to) {
  const auto safe = std::ranges::find_if(
      pass.checkpoints, [](const SyncedCheckpoint& one) { return one.delivery.is_safe(); });
  if (safe != pass.checkpoints.end())
    return fmt::format("{} is whole in {}.\n", safe->name.name, printable(to.path()));
  if (pass.checkpoints.empty())
    return fmt::format("{} holds no checkpoint.\n", printable(from.path()));
  return fmt::format("No checkpoint has become whole in {}.\n", printable(to.path()));
}

Outcome report(SyncPass pass, const FileStore& from, const FileStore& to) {
  CheckpointTable table("State", "Copied");
  Value list = Value::list();
  int64_t bytes = 0;
  for (const auto& [name, delivery] : pass.checkpoints) {
    bytes += delivery.bytes;
    table.add(name.folder, name_of(delivery.arrival),
              delivery.bytes > 0 ? format_bytes(delivery.bytes * kByte) : "", delivery.why);
    list.push(Value::map({{"name", name.name},
                          {"step", name.step},
                          {"state", name_of(delivery.arrival)},
                          {"copied_bytes", delivery.bytes},
                          {"reason", delivery.why}}));
  }
  Outcome outcome{.code = transfer_exit_code(pass.findings),
                  .json = Value::map({{"from", from.path()},
                                      {"to", to.path()},
                                      {"copied_bytes", bytes},
                                      {"checkpoints", list}})};
  if (!pass.checkpoints.empty()) {
    outcome.text = headline(pass, from, to) + '\n' + table.render();
  } else if (outcome.code == ExitCode::kSuccess) {
    outcome.code = ExitCode::kNothingApplies;
    outcome.text = headline(pass, from, to);
    pass.findings.push_back(
        {Severity::kInfo, "no-checkpoint", from.path(), "there is nothing to copy",
         "give the folder that holds `step-N` or `iter_N`; `railyard stage` copies any other"});
  }
  outcome.findings = std::move(pass.findings);
  return outcome;
}

Outcome sync_once(CheckpointSync& sync, const FileStore& from, const FileStore& to, bool strict) {
  const SyncPass pass = sync.pass();
  Outcome outcome = report(pass, from, to);
  if (strict && outcome.code == ExitCode::kSuccess &&
      !pass.checkpoints.front().delivery.is_safe()) {
    const auto& [name, delivery] = pass.checkpoints.front();
    outcome.code = ExitCode::kFault;
    outcome.findings.push_back(
        {.code = "checkpoint-unsafe",
         .subject = name.name,
         .message = fmt::format("`{}` is not whole in `{}`: {}", name.name, printable(to.path()),
                                delivery.why),
         .remedy = "run this on every node of the job, and keep their folders until then"});
  }
  return outcome;
}

Outcome sync_and_watch(CheckpointSync& sync, const FileStore& from, const FileStore& to,
                       Seconds interval) {
  return watch_passes(interval, [&] {
    SyncPass pass = sync.pass();
    for (const auto& [name, delivery] : pass.checkpoints) {
      if (delivery.arrival >= Arrival::kPresent) continue;
      to.options().log(fmt::format("{} is whole in {}", name.name, printable(to.path())));
    }
    Outcome outcome = report(std::move(pass), from, to);
    if (outcome.code == ExitCode::kNothingApplies) outcome.findings.clear();
    return outcome;
  });
}

Outcome run_sync(const Arguments& arguments) {
  TransferFlags flags(arguments);
  CheckpointSyncOptions options{
      .gather = {this_host_name(), arguments.one("--attempt").value_or(""), 0,
                 arguments.has("--watch"), arguments.has("--watch") || arguments.has("--quick")},
      .newest_only = arguments.has("--newest") || arguments.has("--every"),
      .every = flags.duration("--every"),
      .prune_source = arguments.has("--prune-source")};
  flags.number("--nodes", options.gather.nodes, {.min = 1, .max = 1e6});
  const Seconds interval = flags.duration("--interval").value_or(kUsualInterval);
  const auto from = flags.store("FROM", *arguments.one("FROM"));
  const auto to = flags.store("TO", *arguments.one("TO"));
  flags.check_route(*from, *to, /*may_be_missing=*/options.gather.watching);
  if (options.prune_source && from->is_remote()) {
    flags.reject("FROM", "`--prune-source` is for a local folder",
                 "use `railyard checkpoint prune`");
  }
  if (!flags.findings().empty()) return failure(flags.findings());
  CheckpointSync sync(*from, *to, options);
  return options.gather.watching ? sync_and_watch(sync, *from, *to, interval)
                                 : sync_once(sync, *from, *to, arguments.has("--strict"));
}

}  // namespace

Command checkpoint_sync_command() {
  return {
      .name = "checkpoint sync",
      .summary = "Copy whole checkpoints to a safer tier",
      .example =
          "railyard checkpoint sync /mnt/scratch/run /mnt/shared/run --watch\n"
          "railyard checkpoint sync /mnt/shared/run store:bucket/run --every 1d --bandwidth 2GB/s",
      .options = with_watch_options(
          {{"FROM", "", "a folder or rclone remote that holds step-N or iter_N", true},
           {"TO", "",
            "the folder or remote to copy to; many nodes may copy their shards to one folder",
            true},
           {"--attempt", "NAME", "a name for this start of the job, the same on every node"},
           {"--nodes", "N", "wait for this many nodes, even if no marker lists their shards"},
           {"--newest", "", "copy only the newest whole checkpoint"},
           {"--every", "TIME",
            "copy only the newest whole checkpoint, once the newest in TO is this old"},
           {"--prune-source", "",
            "remove from FROM the checkpoints older than one that is whole in TO"},
           {"--quick", "", "do not read back what TO has already; --watch never does"},
           {"--strict", "", "exit 4 unless the newest checkpoint in FROM ends up whole in TO"}},
          "2s"),
      .run = run_sync};
}

}  // namespace railyard
