#include <algorithm>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/commands.h"
#include "cli/this_machine.h"
#include "cli/transfer_support.h"
#include "design/metric_names.h"
#include "ops/checkpoint/latest.h"

namespace railyard {
namespace {

FileShare read_share(const Arguments& arguments, TransferFlags& flags) {
  const std::string text = arguments.one("--share").value_or("0/1");
  const std::vector<std::string_view> parts = split(text, '/');
  const FileShare share{parse_digits(parts.front()).value_or(-1),
                        parse_digits(parts.back()).value_or(0)};
  if (parts.size() != 2 || share.index < 0 || share.index >= share.of) {
    flags.reject("--share", "`--share` must be I/N, with I from 0 to N - 1", "for example 0/8");
  }
  return share;
}

// For node_exporter's textfile collector.
std::string metrics_text(const std::optional<FoundCheckpoint>& found) {
  const auto gauge = [](std::string_view name, std::string_view help, int64_t value) {
    return fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n{0} {2}\n", name, help, value);
  };
  return gauge(kCheckpointTimeMetric, "When the newest whole checkpoint was saved, or 0.",
               found ? found->checkpoint.saved_us / 1'000'000 : 0) +
         (found ? gauge(kCheckpointStepMetric, "The step of the newest whole checkpoint.",
                        found->checkpoint.name.step)
                : "");
}

Outcome report(const std::optional<FoundCheckpoint>& found, Findings findings) {
  if (!found) {
    findings.push_back(
        {Severity::kInfo, "no-checkpoint", "TIER", "there is no whole checkpoint",
         "give the folders that hold `step-N` or `iter_N`, if the job has saved one"});
    return {.code = ExitCode::kNothingApplies,
            .json = Value::map({{"path", Value()}}),
            .findings = std::move(findings)};
  }
  const InspectedCheckpoint& checkpoint = found->checkpoint;
  std::string_view evidence = checkpoint.shards.empty() ? "marker" : "shard-list";
  if (checkpoint.manifest) evidence = "manifest";
  return {.text = found->path + '\n',
          .json = Value::map(
              {{"path", found->path},
               {"name", checkpoint.name.name},
               {"step", checkpoint.name.step},
               {"tier", found->tier->path()},
               {"files", checkpoint.files.size()},
               {"size_bytes", total_bytes(checkpoint.files)},
               {"saved_at",
                format_timestamp(std::max<int64_t>(checkpoint.saved_us / 1'000'000, 0) * kSecond)},
               {"whole_by", evidence}}),
          .findings = std::move(findings)};
}

Outcome run_latest(const Arguments& arguments) {
  TransferFlags flags(arguments);
  LatestOptions options{.quick = arguments.has("--quick"),
                        .share = read_share(arguments, flags),
                        .host = this_host_name()};
  std::vector<std::unique_ptr<FileStore>> stores;
  std::vector<const FileStore*> tiers;
  for (const std::string& place : arguments.all("TIER"))
    tiers.push_back(stores.emplace_back(flags.store("TIER", place)).get());
  if (const std::optional<std::string> place = arguments.one("--restore")) {
    const FileStore& folder = *stores.emplace_back(flags.store("--restore", *place));
    if (folder.is_remote())
      flags.reject("--restore", "`--restore` needs a local folder",
                   "use `railyard checkpoint sync`");
    const auto listed = std::ranges::find_if(tiers, [&](const FileStore* tier) {
      return lies_within(*tier, folder) && lies_within(folder, *tier);
    });
    options.restore = listed != tiers.end() ? *listed : tiers.emplace_back(&folder);
  }
  if (!flags.findings().empty()) return failure(flags.findings());

  Findings findings;
  auto found = find_latest(tiers, options, findings);
  if (const std::optional<std::string> file = arguments.one("--metrics"); file && found) {
    if (auto written = replace_file(*file, metrics_text(*found)); !written)
      found = fail(written.error());
  }
  if (found) return report(*found, std::move(findings));
  append(findings, found.error());
  return {.code = transfer_exit_code(findings), .findings = findings};
}

}  // namespace

Command checkpoint_latest_command() {
  return {
      .name = "checkpoint latest",
      .summary = "Print the path of the newest whole checkpoint on any tier",
      .example =
          "railyard checkpoint latest /mnt/shared/run store:bucket/run --restore /mnt/shared/run",
      .options = with_transfer_options(
          {{"TIER", "", "folders and rclone remotes, the fastest first", true, true},
           {"--restore", "DIR",
            "copy the checkpoint to this folder, and set aside any newer one there that is "
            "damaged"},
           {"--quick", "", "check sizes, and do not read the files"},
           {"--share", "I/N", "read every Nth file from the Ith, so that nodes divide the work"},
           {"--metrics", "FILE",
            "write the checkpoint's step and time to this file, for node_exporter"}}),
      .run = run_latest};
}

}  // namespace railyard
