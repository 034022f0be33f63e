#include "ops/reclaim/reclaim.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/invariant.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "ops/reclaim/checks.h"
#include "ops/reclaim/state/journal.h"

namespace railyard {
namespace {

constexpr Seconds kNoticeLasts = 15 * kMinute;
constexpr std::string_view kLookAndReset =
    "see what became of the cluster, then run `railyard reclaim --reset`";

std::string messages_of(const Findings& findings) {
  std::vector<std::string> messages;
  for (const Finding& finding : findings) messages.push_back(finding.message);
  return join(messages, "; ");
}

class Attempt {
 public:
  Attempt(const ReclaimOptions& options, const ReclaimSurroundings& around, Journal journal)
      : options_(options),
        around_(around),
        journal_(std::move(journal)),
        checks_(options, around, report_) {}

  ReclaimReport run() {
    const Result<ReclaimVerdict> verdict = decide();
    if (!verdict) append(report_.findings, verdict.error());
    const bool failed = !verdict && has_errors(verdict.error());
    report_.verdict = verdict.value_or(failed ? ReclaimVerdict::kFailed : ReclaimVerdict::kKept);
    return report_;
  }

 private:
  Result<ReclaimVerdict> decide() {
    const Result<bool> going = settle_earlier_attempt();
    if (!going) return fail(going.error());
    if (*going) return options_.apply ? conclude(see_it_out()) : ReclaimVerdict::kAlreadyReclaimed;
    if (const Result<void> found = checks_.find_target(); !found) return fail(found.error());
    if (report_.target.gone || journal_.has_reclaimed(report_.target.id)) {
      return ReclaimVerdict::kAlreadyReclaimed;
    }
    const Result<void> ready = checks_.cluster_is_idle().and_then(
        [&] { return options_.workspace ? probe_archive(*options_.workspace) : Result<void>(); });
    if (!ready) return fail(ready.error());
    if (!options_.apply) return ReclaimVerdict::kWouldReclaim;
    return conclude(give_notice()
                        .and_then([&] { return archive(); })
                        .and_then([&] { return check_last(); })
                        .and_then([&] { return terminate(); }));
  }

  // Whether it has released the nodes, or is releasing them.
  Result<bool> settle_earlier_attempt() {
    const JournalEntry last = journal_.last();
    if (last.may_have_terminated()) {
      const Result<ReleaseProgress> progress = progress_of(last);
      if (!progress) return fail(progress.error());
      if (last.step == ReclaimStep::kAccepted || *progress != ReleaseProgress::kUntouched) {
        report_.target.id = last.target;
        return true;
      }
    }
    if (!last.is_unfinished() || !options_.apply) return false;
    return begin(ReclaimStep::kInterrupted,
                 fmt::format("at `{}`, so it starts again", name_of(last.step)))
        .map([] { return false; });
  }

  Result<ReleaseProgress> progress_of(const JournalEntry& entry) const {
    if (options_.releaser && entry.cluster == options_.cluster) {
      return options_.releaser->progress(entry.target).map_error([](Findings why) {
        why.front().remedy = fmt::format("if this lasts, {}", kLookAndReset);
        return why;
      });
    }
    return fail({.code = "outcome-unknown",
                 .subject = "--state-dir",
                 .message = fmt::format("the release of `{}` began at {}, and its end is unknown",
                                        abbreviate(entry.cluster), abbreviate(entry.time)),
                 .remedy = std::string(kLookAndReset)});
  }

  Result<void> begin(ReclaimStep step, const std::string& detail) {
    around_.log(fmt::format("{}: {}", name_of(step), detail));
    return journal_.append(
        {format_timestamp(around_.now()), options_.cluster, step, report_.target.id, detail});
  }

  Findings tell(NoticeKind kind, std::string text) const {
    const Seconds lasts =
        kNoticeLasts + (kind == NoticeKind::kPlanned ? options_.grace : Seconds{});
    return send_notice(options_.channels,
                       {kind, options_.cluster, std::move(text), around_.now() + lasts});
  }

  Result<void> give_notice() {
    const std::string text = fmt::format(
        "The cluster {} is idle. In {}, railyard will {}{}. To keep it, run "
        "`sudo railyard reclaim --hold REASON` on its controller, or submit a job.",
        options_.cluster, format_duration(options_.grace),
        options_.workspace ? "archive its workspace and " : "",
        options_.releaser->action(report_.target));
    return begin(ReclaimStep::kNotify, text)
        .and_then([&]() -> Result<void> {
          Findings failures = tell(NoticeKind::kPlanned, text);
          if (failures.empty()) return {};
          return fail(std::move(failures));
        })
        .and_then([&] { return begin(ReclaimStep::kWait, format_duration(options_.grace)); })
        .and_then([&] { return checks_.wait(options_.grace); })
        .and_then([&] { return begin(ReclaimStep::kRecheck, "the nodes, the queue and the hold"); })
        .and_then([&] { return checks_.cluster_is_idle(); });
  }

  Result<void> archive() {
    if (!options_.workspace) return {};
    const WorkspaceOptions& workspace = *options_.workspace;
    const Result<WorkspaceCensus> census = count_workspace(workspace);
    if (!census) return fail(census.error());
    const std::string amount = counted(census->files, "file") + ", " + format_bytes(census->size);
    return begin(ReclaimStep::kArchive, fmt::format("{}: {}", printable(workspace.folder), amount))
        .and_then([&] { return copy_workspace(workspace); })
        .and_then([&] { return checks_.wait(Seconds{}); })
        .and_then([&] { return begin(ReclaimStep::kVerify, "reading back " + amount); })
        .and_then([&] {
          return verify_workspace(workspace, *census, options_.state_folder + "/verified.txt");
        })
        .map([&] { report_.archived = *census; });
  }

  Result<void> workspace_is_as_archived() const {
    if (!options_.workspace) return {};
    const Result<WorkspaceCensus> census = count_workspace(*options_.workspace);
    if (!census) return fail(census.error());
    if (*census == report_.archived) return {};
    return fail(reason_to_keep("workspace-changed", "the workspace changed while it was archived",
                               "leave out what is always being written, with `--exclude`"));
  }

  Result<void> check_last() {
    return begin(ReclaimStep::kLastCheck, "everything, with new samples from every node")
        .and_then([&] { return checks_.idle_in_new_samples(); })
        .and_then([&] { return workspace_is_as_archived(); })
        .and_then([&] { return checks_.find_target(); })
        .and_then([&] { return checks_.cluster_is_idle(); });
  }

  // The hold is read after the journal is written, and `--hold` reads the journal after it writes
  // the hold. So a hold either stops this, or is told that it came too late.
  Result<void> terminate() {
    Result<void> free =
        begin(ReclaimStep::kTerminate, options_.releaser->action(report_.target)).and_then([&] {
          return checks_.wait(Seconds{});
        });
    if (!free) return free;
    ReleaseAnswer answer = options_.releaser->release(report_.target);
    may_have_acted_ = answer.progress != ReleaseProgress::kUntouched;
    if (!answer.progress) {
      // The reply was lost. If nothing shows yet, the next attempt looks again.
      answer.progress =
          options_.releaser->progress(report_.target.id).value_or(ReleaseProgress::kUntouched);
    }
    if (answer.progress == ReleaseProgress::kUntouched) return fail(answer.findings);
    return answer.progress == ReleaseProgress::kDone ? Result<void>() : see_it_out();
  }

  Result<void> see_it_out() {
    may_have_acted_ = true;
    if (journal_.last().step != ReclaimStep::kAccepted) {
      Result<void> noted = begin(ReclaimStep::kAccepted, "waiting for the nodes to go");
      if (!noted) return noted;
    }
    const Seconds end = around_.steady() + options_.release_timeout;
    Seconds pause = 0.1 * kSecond;
    while (options_.releaser->progress(report_.target.id) != ReleaseProgress::kDone) {
      if (around_.steady() >= end || !around_.pause(pause)) {
        return fail({.code = "release-unfinished",
                     .subject = "--oci-cluster-network",
                     .message = "OCI took the request, but the nodes are not yet seen to be gone",
                     .remedy = "look at the cluster network's work requests in OCI's console"});
      }
      pause = std::min(2 * pause, 30 * kSecond);
    }
    return {};
  }

  // Journals the end, unless it is unknown, and tells people.
  Result<ReclaimVerdict> conclude(const Result<void>& done) {
    const auto warn = [&](Findings findings) {
      for (Finding& finding : findings) finding.severity = Severity::kWarning;
      append(report_.findings, std::move(findings));
    };
    const std::string why = done ? "the nodes were given back" : messages_of(done.error());
    if (done || !may_have_acted_) {
      const Result<void> noted =
          begin(done ? ReclaimStep::kReclaimed : ReclaimStep::kCancelled, why);
      if (!noted) warn(noted.error());
    }
    if (done) {
      warn(tell(NoticeKind::kDone, fmt::format("The cluster {} was reclaimed.", options_.cluster)));
      return ReclaimVerdict::kReclaimed;
    }
    warn(tell(has_errors(done.error()) ? NoticeKind::kFailed : NoticeKind::kCancelled,
              fmt::format("The cluster {} {}: {}.", options_.cluster,
                          may_have_acted_ ? "may be partly reclaimed" : "is kept", why)));
    return fail(done.error());
  }

  const ReclaimOptions& options_;
  const ReclaimSurroundings& around_;
  Journal journal_;
  ReclaimReport report_;
  ReclaimChecks checks_;
  bool may_have_acted_ = false;
};

}  // namespace

ReclaimReport reclaim(const ReclaimOptions& options, const ReclaimSurroundings& around) {
  if (!options.committed.empty()) {
    return {.findings = {reason_to_keep(
                "committed", "giving the cluster up would save nothing: " + options.committed)}};
  }
  invariant(!options.apply || options.releaser, "only a dry run lacks a last step");
  Result<Journal> journal =
      options.apply ? Journal::open(options.state_folder) : Journal::read(options.state_folder);
  if (!journal) {
    return {has_errors(journal.error()) ? ReclaimVerdict::kFailed : ReclaimVerdict::kKept,
            journal.error()};
  }
  return Attempt(options, around, std::move(*journal)).run();
}

std::string verdict_in_words(const std::string& cluster, ReclaimVerdict verdict) {
  switch (verdict) {
    case ReclaimVerdict::kWouldReclaim:
      return cluster + " is idle and would be reclaimed, but this is a dry run";
    case ReclaimVerdict::kReclaimed:
      return cluster + " was reclaimed";
    case ReclaimVerdict::kAlreadyReclaimed:
      return cluster + " was reclaimed before";
    case ReclaimVerdict::kKept:
      return cluster + " is kept";
    default:
      return fmt::format("Reclaiming {} failed", cluster);
  }
}

std::string report_in_one_line(const std::string& cluster, const ReclaimReport& report) {
  const std::string verdict = verdict_in_words(cluster, report.verdict);
  if (report.findings.empty()) return verdict + '.';
  const std::string& remedy = report.findings.front().remedy;
  return fmt::format("{}: {}.{}", verdict, messages_of(report.findings),
                     remedy.empty() ? "" : " Help: " + remedy);
}

}  // namespace railyard
