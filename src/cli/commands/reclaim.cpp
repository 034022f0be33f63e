#include "ops/reclaim/reclaim.h"

#include <chrono>
#include <cstdio>
#include <thread>

#include <fmt/core.h>

#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/commands.h"
#include "cli/reclaim/reclaim_flags.h"
#include "cli/reclaim/reclaim_modes.h"
#include "cli/this_machine.h"
#include "cli/views/page.h"
#include "design/design_file.h"

namespace railyard {
namespace {

ReclaimSurroundings this_machine() {
  using Time = std::chrono::duration<double>;
  return {.now = wall_clock,
          .steady =
              [] {
                return Time(std::chrono::steady_clock::now().time_since_epoch()).count() * kSecond;
              },
          .pause =
              [](Seconds time) {
                std::this_thread::sleep_for(Time(time / kSecond));
                return true;
              },
          .log =
              [](const std::string& line) {
                const std::string stamp = format_timestamp(wall_clock());
                std::fputs(fmt::format("{} {}\n", stamp, printable(line)).c_str(), stderr);
              }};
}

std::string archive_in_words(const ReclaimOptions& options, const ReclaimReport& report) {
  if (!options.workspace) return "none";
  std::string route = options.workspace->folder + " to " + options.workspace->archive;
  if (!report.archived) return route;
  return fmt::format("{}: {}, {}, read back and equal", route,
                     counted(report.archived->files, "file"), format_bytes(report.archived->size));
}

std::string view(const ReclaimOptions& options, const ReclaimReport& report) {
  const bool dry = report.verdict == ReclaimVerdict::kWouldReclaim;
  std::string text = paragraph(verdict_in_words(options.cluster, report.verdict) + '.');
  if (!dry && report.verdict != ReclaimVerdict::kReclaimed) return text;
  text += '\n';
  if (report.idle_nodes) {
    text += labelled("Nodes", fmt::format("{} of {} idle for {} or more, with no job and no hold",
                                          format_integer(*report.idle_nodes),
                                          format_integer(std::ssize(options.nodes)),
                                          format_duration(options.idle_after)));
    text += labelled("Grace", format_duration(options.grace));
    text += labelled("Archive", archive_in_words(options, report));
  }
  text += labelled("Release", options.releaser
                                  ? options.releaser->action(report.target)
                                  : "none: give `--oci-cluster-network` or `--release-command`");
  return dry ? text + "\nNext: the same with --apply\n" : text;
}

Value json(const ReclaimOptions& options, const ReclaimReport& report) {
  const std::optional<WorkspaceCensus>& archived = report.archived;
  return Value::map({{"verdict", name_of(report.verdict)},
                     {"cluster", options.cluster},
                     {"dry_run", !options.apply},
                     {"nodes", options.nodes.size()},
                     {"idle_nodes", report.idle_nodes ? Value(*report.idle_nodes) : Value()},
                     {"target", report.target.id.empty() ? Value() : Value(report.target.id)},
                     {"archived_files", archived ? Value(archived->files) : Value()},
                     {"archived_bytes",
                      archived ? Value(static_cast<int64_t>(archived->size / kByte)) : Value()}});
}

ExitCode code_of(ReclaimVerdict verdict) {
  if (verdict == ReclaimVerdict::kFailed) return ExitCode::kToolFailure;
  const bool goes =
      verdict == ReclaimVerdict::kReclaimed || verdict == ReclaimVerdict::kWouldReclaim;
  return goes ? ExitCode::kSuccess : ExitCode::kNothingApplies;
}

// Never a spec, which could plan to a cluster other than the one that runs.
Result<ReclaimOptions> options_from(const Arguments& arguments, const ReclaimSurroundings& around) {
  const std::optional<std::string> path = arguments.one("DESIGN");
  if (!path) {
    return fail({.code = "usage",
                 .subject = "DESIGN",
                 .message = "`reclaim` needs the design of the running cluster",
                 .remedy = "such as `railyard reclaim /etc/railyard/design.json`"});
  }
  return read_source(*path, kLargestDesign)
      .and_then(read_design)
      .and_then(
          [&](const Design& design) { return read_reclaim_flags(arguments, design, around); });
}

Outcome run_reclaim(const Arguments& arguments) {
  if (changes_reclaim_state(arguments)) return change_reclaim_state(arguments);
  const ReclaimSurroundings around = this_machine();
  const Result<ReclaimOptions> options = options_from(arguments, around);
  if (!options) return failure(options.error());
  if (arguments.has("--listen")) return serve_reclaim_webhook(arguments, *options, around);
  const ReclaimReport report = reclaim(*options, around);
  return {code_of(report.verdict), view(*options, report), json(*options, report), report.findings};
}

}  // namespace

Command reclaim_command() {
  return {.name = "reclaim",
          .summary = "Archive an idle cluster's work and give its nodes back",
          .example =
              "railyard reclaim design.json\n"
              "railyard reclaim design.json --apply --oci-cluster-network auto \\\n"
              "  --oci-auth instance_principal --alertmanager-url http://localhost:9093\n"
              "railyard reclaim --hold 'demo on Monday' --hold-for 3d",
          .options = reclaim_flags(),
          .run = run_reclaim};
}

}  // namespace railyard
