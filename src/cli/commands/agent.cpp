#include "ops/agent/agent.h"

#include <csignal>
#include <cstdio>
#include <ctime>
#include <utility>

#include <fmt/core.h>
#include <malloc.h>

#include "base/text.h"
#include "cli/agent/agent_flags.h"
#include "cli/agent/agent_view.h"
#include "cli/commands.h"
#include "cli/stop_signals.h"
#include "cli/this_machine.h"
#include "http/http_server.h"
#include "ops/oci/oci_client.h"

namespace railyard {
namespace {

constexpr int kConnections = 4;

Instant now() {
  timespec uptime{};
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  return {
      (static_cast<double>(uptime.tv_sec) + 1e-9 * static_cast<double>(uptime.tv_nsec)) * kSecond,
      wall_clock()};
}

void log_line(const std::string& line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

Outcome run_once(const AgentOptions& options) {
  const NodeAgent agent(options, {now, [](const std::string&) {}});
  agent.await_readings();
  const NodeStatus status = agent.status();
  return {status.faults.empty() ? ExitCode::kSuccess : ExitCode::kFault, agent_view(status),
          status_to_value(status), status.faults};
}

Outcome run_check(const AgentFlags& flags) {
  const CheckReport report = check_node(flags.agent, flags.check, {now, log_line});
  const NodeStatus& status = report.status;
  Outcome outcome{
      .code = status.faults.empty() ? ExitCode::kSuccess : ExitCode::kFault,
      .text = check_view(report, flags.check),
      .json = Value::map(
          {{"kind", "agent-check"},
           {"node", status.node},
           {"passed", status.faults.empty()},
           {"action", name_of(report.decision.action)},
           {"dry_run", flags.check.dry_run},
           {"reason", report.reason.empty() ? report.decision.note : report.reason},
           {"requeued_jobs", Value::list({report.requeued.begin(), report.requeued.end()})}}),
      .findings = status.faults};
  if (!report.errors.empty()) outcome.code = ExitCode::kToolFailure;
  append(outcome.findings, report.errors);
  append(outcome.findings, report.warnings);
  return outcome;
}

Routine post_to_oci(std::shared_ptr<OciClient> client, const OciPosterOptions& options,
                    std::function<NodeStatus()> status) {
  OciPoster poster(
      options, [client = std::move(client)](const HttpCall& call) { return client->send(call); },
      log_line);
  // Nodes that start together begin at different moments of the first interval.
  const double phase = static_cast<double>(std::hash<std::string>()(options.node) % 1000) / 1000;
  return Routine([poster = std::move(poster), status = std::move(status),
                  interval = options.interval, phase, first = true]() mutable {
    if (std::exchange(first, false)) return phase * interval;
    poster.post(oci_points(status(), wall_clock()), now());
    return interval;
  });
}

Outcome serve(const AgentFlags& flags) {
  std::shared_ptr<OciClient> oci;
  if (flags.oci) {
    auto opened = OciClient::open(std::string(kOciIngestionService), *flags.oci, wall_clock);
    if (!opened) return failure(opened.error());
    oci = std::move(*opened);
  }
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);  // otherwise each thread keeps the most that it has ever used
  malloc_trim(0);           // of the design
#endif
  std::signal(SIGPIPE, SIG_IGN);
  const StopSignals signals;
  const NodeAgent agent(flags.agent, {now, log_line});
  HttpServer server(
      {[&](const Request& request) { return answer_for_agent(request, agent.status()); }},
      kConnections);
  const Result<int> port = server.start(flags.host, flags.port);
  if (!port) return {.code = ExitCode::kToolFailure, .findings = port.error()};
  const std::string url = agent_url(flags.host, *port);
  log_line(fmt::format("watching {}; its metrics are at {}metrics", flags.agent.watch.node, url));
  std::optional<Routine> posting;
  if (oci) posting.emplace(post_to_oci(oci, flags.poster, agent.status_reader()));
  signals.wait();
  return {.json = status_to_value(agent.status())};
}

Outcome run_agent(const Arguments& arguments) {
  const Result<AgentFlags> flags = read_agent_flags(arguments);
  if (!flags) return failure(flags.error());
  if (arguments.has("--check")) return run_check(*flags);
  return flags->agent.once ? run_once(flags->agent) : serve(*flags);
}

}  // namespace

Command agent_command() {
  return {.name = "agent",
          .summary = "Watch this node for idleness, hangs and faults, or check it for Slurm",
          .example =
              "railyard agent --once\n"
              "railyard agent --design design.json --host 0.0.0.0\n"
              "railyard agent --design design.json --check --node gpu001 --dry-run",
          .options = agent_options(),
          .run = run_agent};
}

}  // namespace railyard
