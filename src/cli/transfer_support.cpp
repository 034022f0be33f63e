#include "cli/transfer_support.h"

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/stop_signals.h"
#include "ops/transfer/manifest.h"

namespace railyard {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kLongestBackOff = 5 * kMinute;
constexpr auto kTimeToEndPass = 3s;
constexpr int kReasonWidth = 56;

void say(const std::string& text) { std::fputs(text.c_str(), stderr); }

// A pass may be cut off anywhere, since all of it is made to survive a kill.
Outcome run_until_stopped(const std::function<Outcome()>& pass, const StopSignals& signals,
                          bool& stopped) {
  std::future<Outcome> running = std::async(std::launch::async, pass);
  while (!stopped && running.wait_for(100ms) != std::future_status::ready)
    stopped = signals.wait_for(Seconds());
  if (running.wait_for(kTimeToEndPass) == std::future_status::ready) return running.get();
  say("stopped in the middle of a pass; the next run takes it up\n");
  std::_Exit(0);
}

}  // namespace

std::vector<Option> with_transfer_options(std::vector<Option> options) {
  options.push_back({"--bandwidth", "RATE",
                     "the most that this process moves, such as 500MB/s (default no limit)"});
  options.push_back({"--rclone", "PROGRAM", "the program that reaches a remote (default rclone)"});
  return options;
}

std::vector<Option> with_watch_options(std::vector<Option> options,
                                       std::string_view usual_interval) {
  options.push_back({"--watch", "", "repeat until stopped by a signal"});
  options.push_back(
      {"--interval", "TIME",
       fmt::format("the time between the rounds of --watch (default {})", usual_interval)});
  return with_transfer_options(std::move(options));
}

TransferFlags::TransferFlags(const Arguments& arguments) : arguments_(arguments) {
  number("--threads", options_.threads, {});
  options_.rclone = arguments.one("--rclone").value_or(options_.rclone);
  options_.log = [](const std::string& line) { say(line + '\n'); };
  if (const std::optional<std::string> text = arguments.one("--bandwidth")) {
    const Parsed<BytesPerSecond> rate = parse_rate(*text);
    if (rate && *rate >= kKB / kSecond) {
      options_.bandwidth = *rate;
    } else {
      reject("--bandwidth", "`--bandwidth` must be a rate of 1 kB/s or more",
             rate ? "for example 500MB/s" : rate.error());
    }
  }
}

std::optional<Seconds> TransferFlags::duration(const char* flag) {
  const std::optional<std::string> text = arguments_.one(flag);
  if (!text) return std::nullopt;
  const Parsed<Seconds> time = parse_duration(*text);
  if (time && *time > Seconds() && *time <= kYear) return *time;
  reject(flag, fmt::format("`{}` must be a time above zero, and of a year at most", flag),
         time ? "for example 30s" : time.error());
  return std::nullopt;
}

std::unique_ptr<FileStore> TransferFlags::store(const char* name, const std::string& place) {
  std::unique_ptr<FileStore> opened = open_store(place, options_);
  struct stat status{};
  const bool is_file =
      !opened->is_remote() && stat(place.c_str(), &status) == 0 && !S_ISDIR(status.st_mode);
  if (place.empty() || is_file) {
    reject(name, fmt::format("`{}` is not a folder", printable(place)),
           "give a folder, or an rclone remote such as `store:bucket/run`");
  }
  return opened;
}

void TransferFlags::check_exists(const char* name, const FileStore& store) {
  struct stat status{};
  if (!findings_.empty() || store.is_remote() || !check_mounted(store.path())) return;
  if (stat(store.path().c_str(), &status) == 0 || errno != ENOENT) return;
  reject(name, fmt::format("there is no folder `{}`", printable(store.path())), "check the path");
}

void TransferFlags::check_route(const FileStore& from, const FileStore& to, bool may_be_missing) {
  if (!may_be_missing) check_exists("FROM", from);
  if (!findings_.empty()) return;
  if (from.is_remote() && to.is_remote()) {
    reject("TO", "both are remotes", "copy through a local folder, or use `rclone sync`");
  } else if (lies_within(from, to) && lies_within(to, from)) {
    reject("TO", "the source and the destination are the same folder", "give another destination");
  }
}

void TransferFlags::reject(const char* flag, std::string message, std::string remedy) {
  findings_.push_back({.code = "usage",
                       .subject = flag,
                       .message = std::move(message),
                       .remedy = std::move(remedy),
                       .location = arguments_.all(flag).size() == 1
                                       ? arguments_.value(flag).location()
                                       : Location()});
}

CheckpointTable::CheckpointTable(std::string word_heading, std::string size_heading) {
  table_.add({"Checkpoint", std::move(word_heading), std::move(size_heading), "Why"});
}

void CheckpointTable::add(std::string_view name, std::string_view word, std::string size,
                          std::string_view reason) {
  std::vector<std::string> cells{printable(name), std::string(word), std::move(size), ""};
  const std::string wrapped = wrap(reason, kReasonWidth);
  for (const std::string_view line : split(wrapped, '\n')) {
    cells.back() = line;
    table_.add(std::exchange(cells, std::vector<std::string>(cells.size())));
  }
}

ExitCode transfer_exit_code(const Findings& findings) {
  if (!has_errors(findings)) return ExitCode::kSuccess;
  if (has_code(findings, kNewerFormat) || has_code(findings, "bad-manifest"))
    return ExitCode::kBadInput;
  return has_code(findings, kChecksumMismatch) ? ExitCode::kFault : ExitCode::kToolFailure;
}

Outcome watch_passes(Seconds interval, const std::function<Outcome()>& pass) {
  const StopSignals signals;
  std::set<std::string> said;
  Seconds pause = interval;
  for (bool stopped = false;;) {
    Outcome outcome = run_until_stopped(pass, signals, stopped);
    std::set<std::string> current;
    for (const Finding& finding : outcome.findings) {
      if (current.insert(finding.code + finding.subject).second &&
          !said.contains(finding.code + finding.subject))
        say(render(finding));
    }
    said = std::move(current);
    pause = has_errors(outcome.findings) ? std::max(interval, std::min(2 * pause, kLongestBackOff))
                                         : interval;
    if (stopped || signals.wait_for(pause))
      return {.text = std::move(outcome.text), .json = std::move(outcome.json)};
  }
}

}  // namespace railyard
