#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <future>
#include <mutex>

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/flag_reader.h"
#include "cli/reclaim/reclaim_modes.h"
#include "cli/stop_signals.h"
#include "design/reclaiming.h"
#include "ops/reclaim/state/journal.h"
#include "ops/reclaim/webhook.h"
#include "server/access.h"

namespace railyard {
namespace {

constexpr int kConnections = 4;
constexpr std::chrono::seconds kTimeToFinish{5};

// Runs one attempt at a time, away from the thread that answers Alertmanager.
class Attempts {
 public:
  Attempts(const ReclaimOptions& options, ReclaimSurroundings around)
      : options_(options), around_(std::move(around)) {
    around_.pause = [this](Seconds time) {
      std::unique_lock lock(mutex_);
      return !stop_.wait_for(lock, std::chrono::duration<double>(time / kSecond),
                             [&] { return stopping_; });
    };
  }

  bool start() {
    const std::scoped_lock lock(mutex_);
    if (stopping_ || !ends_within({})) return false;
    running_ = std::async(std::launch::async, [this] {
      try {
        around_.log(report_in_one_line(options_.cluster, reclaim(options_, around_)));
      } catch (const std::exception& error) {
        around_.log(fmt::format("error[internal]: {}", error.what()));
      }
    });
    return true;
  }

  // False if the attempt is inside another program.
  bool stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    stop_.notify_all();
    return ends_within(kTimeToFinish);
  }

 private:
  bool ends_within(std::chrono::seconds time) const {
    return !running_.valid() || running_.wait_for(time) == std::future_status::ready;
  }

  const ReclaimOptions& options_;
  ReclaimSurroundings around_;
  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::future<void> running_;
};

Result<std::string> read_webhook_token(const Arguments& arguments) {
  if (const std::optional<std::string> path = arguments.one("--token-file")) {
    const Result<Source> file = read_source(*path, 4 * kKB);
    if (!file) return fail(file.error());
    std::string token(trim((*file)->text));
    if (is_usable_token(token)) return token;
  }
  return fail(
      {.code = "needs-token",
       .subject = "--token-file",
       .message = fmt::format("the webhook needs a token of {} or more characters", kShortestToken),
       .remedy = "make one with `openssl rand -hex 16 > token`, and add `--token-file token`"});
}

}  // namespace

Outcome serve_reclaim_webhook(const Arguments& arguments, const ReclaimOptions& options,
                              ReclaimSurroundings around) {
  FlagReader flags(arguments);
  int port = kReclaimPort;
  flags.read("--port", port, {.min = 0, .max = 65'535});
  const Result<std::string> token = read_webhook_token(arguments);
  if (!token) append(flags.errors, token.error());
  if (!flags.errors.empty()) return failure(flags.errors);

  const auto log = around.log;
  const StopSignals signals;
  Attempts attempts(options, std::move(around));
  const WebhookOptions webhook{*token, options.cluster,
                               arguments.one("--alert").value_or(std::string(kClusterIdleAlert))};
  HttpServer server(reclaim_webhook(webhook, [&] { return attempts.start(); }), kConnections);
  const std::string host = arguments.one("--host").value_or("127.0.0.1");
  const Result<int> bound = server.start(host, port);
  if (!bound) return {.code = ExitCode::kToolFailure, .findings = bound.error()};
  log(fmt::format("listening on {}, port {}, {}", printable(host), *bound,
                  options.apply ? "to reclaim" : "as a dry run"));

  // Once the nodes are going, no alert will come to finish an attempt that was cut short.
  const Result<Journal> journal = Journal::read(options.state_folder);
  if (!journal || (options.apply && journal->last().is_unfinished())) attempts.start();
  signals.wait();
  // The journal makes a sudden end safe, and a copy can take hours.
  if (!attempts.stop()) std::_Exit(0);
  return {.json = Value::map({{"verdict", "stopped"}})};
}

}  // namespace railyard
