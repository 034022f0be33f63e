#include "cli/agent/agent_flags.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "base/files.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/flag_reader.h"
#include "cli/oci_flags.h"
#include "cli/reading_hints.h"
#include "cli/this_machine.h"
#include "design/deployment.h"
#include "design/design_file.h"
#include "http/url.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

Finding misuse(std::string flag, std::string message, std::string remedy) {
  return {.code = "usage",
          .subject = std::move(flag),
          .message = std::move(message),
          .remedy = std::move(remedy)};
}

void check_modes(const Arguments& arguments, Findings& errors) {
  const auto needs = [&](const char* flag, const char* other) {
    if (!arguments.has(flag) || arguments.has(other)) return;
    errors.push_back(misuse(flag, fmt::format("`{}` does nothing without `{}`", flag, other),
                            fmt::format("add `{}`, or leave it out", other)));
  };
  needs("--dry-run", "--check");
  needs("--requeue-hung", "--check");
  needs("--job-name", "--job-log");
  if (arguments.has("--check") && arguments.has("--once")) {
    errors.push_back(misuse("--once", "`--once` and `--check` do not go together",
                            "to check the node and change nothing, use `--check --dry-run`"));
  }
}

// Empty unless slurmd or the user names it.
std::string named_node(const Arguments& arguments) {
  const char* from_slurm = std::getenv("SLURMD_NODENAME");
  return arguments.one("--node").value_or(from_slurm ? from_slurm : "");
}

std::string short_host_name() {
  const std::string name = this_host_name();
  return name.substr(0, name.find('.'));
}

std::vector<std::string> choices(const Arguments& arguments, const char* flag, const char* noun,
                                 const std::vector<std::string>& known, Findings& errors) {
  std::vector<std::string> given = listed(arguments, flag);
  for (const std::string& name : given) {
    if (std::ranges::count(known, name) > 0) continue;
    errors.push_back(misuse(flag, fmt::format("there is no {} `{}`", noun, abbreviate(name)),
                            suggest(name, known)));
  }
  return given;
}

bool is_usual(AgentSource source, const Arguments& arguments, const NodeBaseline& baseline) {
  if (!reads_gpus(source)) return true;
  // One page cannot show that the exporter is stuck.
  if (source == AgentSource::kDcgm && arguments.has("--check")) return false;
  return !arguments.has("--design") || baseline.amd == (source == AgentSource::kAmdSmi);
}

std::vector<AgentSource> read_sources(const Arguments& arguments, const NodeBaseline& baseline,
                                      Findings& errors) {
  const std::vector<std::string> named =
      choices(arguments, "--sources", "source", all_names<AgentSource>(), errors);
  std::vector<AgentSource> sources;
  for (const auto& [source, name] : names_of(AgentSource{})) {
    const bool wanted =
        named.empty() ? is_usual(source, arguments, baseline) : std::ranges::count(named, name) > 0;
    if (wanted || (source == AgentSource::kJobLog && arguments.has("--job-log"))) {
      sources.push_back(source);
    }
  }
  if (baseline.shared_path.empty()) std::erase(sources, AgentSource::kMounts);
  return sources;
}

void read_baseline(const Arguments& arguments, FlagReader& flags, NodeBaseline& baseline) {
  if (const std::optional<std::string> path = arguments.one("--design")) {
    const Result<Design> design = read_source(*path, kLargestDesign).and_then(read_design);
    if (design) baseline = baseline_of(*design);
    if (!design) append(flags.errors, design.error());
  }
  flags.read("--gpus", baseline.gpus, {.min = 1, .max = 256});
  flags.read("--idle-below", baseline.idle.below, {.positive = true, .max = 0.5});
  flags.quantity("--idle-after", baseline.idle.after, kInSeconds, kPositive);
  Usd hourly{};
  flags.quantity("--gpu-price", hourly, kInUsd, {.positive = true, .max = 1'000});
  if (hourly > Usd()) baseline.gpu_price = hourly / kHour;
}

WatchOptions read_watch(const Arguments& arguments, FlagReader& flags) {
  WatchOptions watch{.node = named_node(arguments)};
  if (watch.node.empty()) watch.node = short_host_name();
  // Slurm would take a list of names, or `ALL`, for other nodes.
  if (!is_host_name(watch.node) || lower(watch.node) == "all") {
    flags.errors.push_back(misuse("--node",
                                  fmt::format("`{}` is not a node's name", abbreviate(watch.node)),
                                  "give `--node` this node's name in Slurm"));
  }
  read_baseline(arguments, flags, watch.baseline);
  flags.quantity("--interval", watch.interval, kInSeconds, {.min = 0.05, .max = 300});
  flags.quantity("--hung-after", watch.hung_after, kInSeconds, kPositive);
  watch.sources = read_sources(arguments, watch.baseline, flags.errors);
  watch.ignored = choices(arguments, "--ignore", "fault", node_fault_codes(), flags.errors);
  watch.own_job.log = arguments.one("--job-log").value_or("");
  watch.own_job.id = "0";
  watch.own_job.name = arguments.one("--job-name").value_or(watch.baseline.cluster);
  return watch;
}

SourcePlaces read_places(const Arguments& arguments, Findings& errors) {
  const auto place = [&](const char* flag, const std::string& usual) {
    return arguments.one(flag).value_or(usual);
  };
  SourcePlaces places{.nvml = place("--nvml", "libnvidia-ml.so.1"),
                      .nvidia_smi = place("--nvidia-smi", "nvidia-smi"),
                      .amd_smi = place("--amd-smi", "amd-smi"),
                      .dcgm_url = place("--dcgm-url", fmt::format("http://127.0.0.1:{}/metrics",
                                                                  kDcgmExporterPort)),
                      .kernel_log = place("--kernel-log", "/dev/kmsg"),
                      .sysfs = place("--sysfs-dir", "/sys"),
                      .procfs = place("--procfs-dir", "/proc"),
                      .slurm = {place("--squeue", "squeue"), place("--scontrol", "scontrol")}};
  if (const Result<Url> url = parse_url(places.dcgm_url); !url) append(errors, url.error());
  return places;
}

void read_oci(const Arguments& arguments, FlagReader& flags, AgentFlags& all) {
  const WatchOptions& watch = all.agent.watch;
  all.poster = {arguments.one("--oci-compartment").value_or(""), watch.baseline.cluster, watch.node,
                watch.baseline.cluster_nodes, std::min(6 * watch.interval, kMinute)};
  if (!arguments.has("--oci-compartment")) {
    for (const Option& option : oci_flags()) {
      if (!arguments.has(option.name)) continue;
      flags.errors.push_back(misuse(option.name,
                                    fmt::format("`{}` alone posts nothing", option.name),
                                    "add `--oci-compartment OCID`"));
    }
    return;
  }
  if (!all.poster.compartment.starts_with("ocid1.")) {
    flags.errors.push_back(misuse("--oci-compartment", "`--oci-compartment` needs an OCID",
                                  "give one such as ocid1.compartment.oc1..aaaa"));
  }
  const Result<OciOptions> oci = read_oci_flags(arguments);
  if (oci) all.oci = *oci;
  if (!oci) append(flags.errors, oci.error());
}

}  // namespace

std::vector<Option> agent_options() {
  std::vector<Option> options{
      {"--design", "DESIGN",
       "the saved design: what the node should have, its price, and when it is idle"},
      {"--once", "", "print the node's state, and exit"},
      {"--check", "", "be Slurm's health program: drain a faulty node, and return a repaired one"},
      {"--dry-run", "", "with --check, say what it would do and change nothing"},
      {"--requeue-hung", "", "with --check, requeue a job that the running agent finds hung"},
      {"--node", "NAME", "this node's name in Slurm (default $SLURMD_NODENAME, or its host name)"},
      {"--host", "ADDRESS", "the address to serve /metrics and /status on (default 127.0.0.1)"},
      {"--port", "N", "the port to serve on; 0 takes any that is free (default 9410)"},
      {"--interval", "TIME", "the time between samples of the GPUs (default 10s)"},
      {"--idle-below", "SHARE",
       "the utilisation under which a GPU is quiet (default the design's, or 5%)"},
      {"--idle-after", "TIME",
       "how long every GPU must be quiet for the node to be idle (default the design's, or 30min)"},
      {"--hung-after", "TIME",
       "how long GPUs must run without doing work for a job to be hung (default 15min)"},
      {"--gpus", "N", "the GPUs that the node should have (default the design's)"},
      {"--gpu-price", "USD",
       "the price of a GPU-hour, for the cost of idleness (default the design's)"},
      {"--ignore", "CODE", "a kind of fault that does not count, such as link-speed", false, true},
      {"--job-log", "PATTERN", "the log of a job outside Slurm; the newest match is read"},
      {"--job-name", "NAME", "the name of the job that --job-log follows (default the design's)"},
      {"--sources", "NAME",
       "the sources to read: nvml, nvidia-smi, amd-smi, dcgm, kernel-log, rdma, mounts, slurm, "
       "job-log (default all that fit the design)",
       false, true},
      {"--nvml", "FILE", "NVIDIA's management library (default libnvidia-ml.so.1)"},
      {"--nvidia-smi", "PROGRAM",
       "the program that reads NVIDIA's GPUs if the library fails (default nvidia-smi)"},
      {"--amd-smi", "PROGRAM", "the program that reads AMD's GPUs (default amd-smi)"},
      {"--dcgm-url", "URL",
       "dcgm-exporter's page of metrics (default http://127.0.0.1:9400/metrics)"},
      {"--kernel-log", "FILE", "the kernel's log, in which Xids are found (default /dev/kmsg)"},
      {"--sysfs-dir", "DIR", "where sysfs is mounted, for the RDMA ports (default /sys)"},
      {"--procfs-dir", "DIR",
       "where procfs is mounted, for the mounts and the boot id (default /proc)"},
      {"--squeue", "PROGRAM", "the program that lists Slurm's jobs (default squeue)"},
      {"--scontrol", "PROGRAM",
       "the program that describes jobs and drains the node (default scontrol)"},
      {"--state-file", "FILE",
       "where the check remembers its drains and Xids (default /var/lib/railyard/check.json)"},
      {"--oci-compartment", "OCID",
       "also post the node's state to OCI Monitoring, in this compartment"}};
  std::ranges::move(oci_flags(), std::back_inserter(options));
  return options;
}

Result<AgentFlags> read_agent_flags(const Arguments& arguments) {
  FlagReader flags(arguments);
  check_modes(arguments, flags.errors);
  AgentFlags all{
      .agent = {
          .watch = read_watch(arguments, flags),
          .places = read_places(arguments, flags.errors),
          .state_file = arguments.one("--state-file").value_or("/var/lib/railyard/check.json"),
          .once = arguments.has("--once")}};
  all.host = arguments.one("--host").value_or(all.host);
  flags.read("--port", all.port, {.min = 0, .max = 65'535});
  const bool everywhere = all.host == "0.0.0.0" || all.host == "::";
  all.check = {.asks_slurm = !named_node(arguments).empty() &&
                             std::ranges::count(all.agent.watch.sources, AgentSource::kSlurm) > 0,
               .dry_run = arguments.has("--dry-run"),
               .requeue_hung = arguments.has("--requeue-hung"),
               .agent_url = agent_url(everywhere ? "127.0.0.1" : all.host, all.port) + "status"};
  read_oci(arguments, flags, all);
  if (!flags.errors.empty()) return fail(flags.errors);
  return all;
}

std::string agent_url(const std::string& host, int port) {
  const bool version_6 = host.find(':') != std::string::npos;
  return fmt::format("http://{}:{}/", version_6 ? '[' + host + ']' : host, port);
}

}  // namespace railyard
