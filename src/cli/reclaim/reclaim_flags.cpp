#include "cli/reclaim/reclaim_flags.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/flag_reader.h"
#include "cli/oci_flags.h"
#include "design/deployment.h"
#include "design/design.h"
#include "design/metric_names.h"
#include "design/reclaiming.h"
#include "http/url.h"
#include "ops/transfer/file_tree.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;

class ReclaimFlags {
 public:
  ReclaimFlags(const Arguments& arguments, const Design& design)
      : arguments_(arguments), design_(design), flags_(arguments) {}

  Result<ReclaimOptions> read(const ReclaimSurroundings& around) {
    Deployment deployment = deployment_of(design_);
    options_ = {.cluster = deployment.name,
                .nodes = std::move(deployment.nodes),
                .gpus_per_node = design_.resolved.equipment.shape().gpus,
                .idle_after = design_.spec.deploy.idle.after,
                .committed = why_committed(design_),
                .apply = flags_.has("--apply"),
                .state_folder = state_folder_of(arguments_),
                .squeue = arguments_.one("--squeue").value_or("squeue")};
    if (!options_.committed.empty()) return options_;
    const Rule week{.positive = true, .max = kWeek / kSecond};
    flags_.quantity("--idle-after", options_.idle_after, kInSeconds, week);
    flags_.quantity("--grace", options_.grace, kInSeconds, {.min = 0, .max = week.max});
    flags_.quantity("--release-timeout", options_.release_timeout, kInSeconds, week);
    needs("--match", "--prometheus-url");
    for (const char* flag : {"--host", "--port", "--token-file", "--alert"})
      needs(flag, "--listen");
    read_evidence();
    read_channels();
    read_workspace(week);
    read_releaser(around);
    if (!flags_.errors.empty()) return fail(flags_.errors);
    return options_;
  }

 private:
  void reject(const std::string& flag, std::string message, std::string remedy) {
    flags_.errors.push_back({.code = "usage",
                             .subject = flag,
                             .message = std::move(message),
                             .remedy = std::move(remedy)});
  }

  void exclusive(const std::string& one, const std::string& other) {
    if (!flags_.has(one) || !flags_.has(other)) return;
    reject(one, fmt::format("`{}` and `{}` exclude each other", one, other), "give one of them");
  }

  void needs(const std::string& flag, const std::string& other) {
    if (!flags_.has(flag) || flags_.has(other)) return;
    reject(flag, fmt::format("`{}` does nothing without `{}`", flag, other),
           fmt::format("add `{}`, or leave it out", other));
  }

  // An unset variable in a script gives empty text, which must not pass for a choice.
  std::string text(const std::string& flag, const std::string& otherwise = "") {
    std::string given = arguments_.one(flag).value_or(otherwise);
    if (flags_.has(flag) && trim(given).empty()) {
      reject(flag, fmt::format("`{}` is empty", flag), "give it a value, or leave it out");
    }
    return given;
  }

  void check_url(const std::string& flag, const std::string& address) {
    if (const Result<Url> url = parse_url(address); !url && flags_.has(flag)) {
      reject(flag, fmt::format("for `{}`, {}", flag, url.error().front().message),
             url.error().front().remedy);
    }
  }

  void read_evidence() {
    EvidenceOptions& evidence = options_.evidence;
    const std::string usual = fmt::format("http://{{node}}:{}/metrics", kAgentPort);
    evidence.agent_url = arguments_.one("--agent-url").value_or(usual);
    evidence.prometheus = arguments_.one("--prometheus-url").value_or("");
    evidence.matchers = text("--match");
    flags_.quantity("--max-age", evidence.max_age, kInSeconds, {.positive = true, .max = 600});
    exclusive("--prometheus-url", "--agent-url");
    check_url("--prometheus-url", evidence.prometheus);
    check_url("--agent-url", replace_all(evidence.agent_url, "{node}", "node"));
    if (evidence.agent_url.find("{node}") == std::string::npos) {
      reject("--agent-url", "without `{node}`, one agent would speak for every node",
             fmt::format("write it as `{}`", usual));
    }
  }

  void read_channels() {
    NoticeChannels& channels = options_.channels;
    channels.alertmanager = arguments_.one("--alertmanager-url").value_or("");
    check_url("--alertmanager-url", channels.alertmanager);
    channels.command = text("--notify-command");
    if (const std::optional<std::string> path = arguments_.one("--notify-url-file")) {
      const Result<Source> file = read_source(*path, 16 * kKB);
      if (!file) return append(flags_.errors, file.error());
      channels.webhook = trim((*file)->text);
      check_url("--notify-url-file", channels.webhook);
    }
    if (options_.apply && (channels.alertmanager + channels.command + channels.webhook).empty()) {
      reject("--apply", "nobody would be told before the cluster goes",
             "give `--alertmanager-url`, `--notify-url-file` or `--notify-command`");
    }
  }

  void read_workspace(const Rule& time_rule) {
    const DeployOptions& deploy = design_.spec.deploy;
    exclusive("--no-archive", "--archive");
    const char* step = deploy.archive.ends_with(':') || deploy.archive.ends_with('/') ? "" : "/";
    WorkspaceOptions workspace{
        .folder = resolved_path(text("--workspace-dir", deploy.shared_path)),
        .archive =
            text("--archive", deploy.archive.empty() ? "" : deploy.archive + step + "workspace"),
        .rclone = text("--rclone", "rclone")};
    flags_.quantity("--archive-timeout", workspace.timeout, kInSeconds, time_rule);
    if (flags_.has("--no-archive")) return;
    if (workspace.archive.empty()) {
      if (!options_.apply) return;
      return reject("--archive", "there is no archive to copy the workspace to",
                    "set `deploy.archive`, or give `--archive REMOTE:PATH` or `--no-archive`");
    }
    for (const std::string& given : arguments_.all("--exclude")) exclude(workspace, given);
    check_places(workspace);
    options_.workspace = std::move(workspace);
  }

  void exclude(WorkspaceOptions& workspace, const std::string& given) {
    fs::path path = (fs::path(workspace.folder) / given / "").lexically_normal().parent_path();
    if (path == workspace.folder || !lies_within(path, workspace.folder)) {
      return reject("--exclude", fmt::format("`{}` is not within the workspace", abbreviate(given)),
                    fmt::format("give a path under `{}`", printable(workspace.folder)));
    }
    workspace.excluded.push_back(path.lexically_relative(workspace.folder).string());
  }

  void check_places(const WorkspaceOptions& workspace) {
    const bool local = workspace.archive.starts_with('/');
    if (!local && split(workspace.archive, '/').front().find(':') == std::string::npos) {
      reject("--archive", fmt::format("`{}` names no remote", abbreviate(workspace.archive)),
             "write `REMOTE:BUCKET/PATH`, or an absolute path");
    }
    if (local && lies_within(resolved_path(workspace.archive), workspace.folder)) {
      reject("--archive", "the archive lies within the workspace", "give a place outside it");
    }
    if (lies_within(resolved_path(options_.state_folder), workspace.folder)) {
      reject("--state-dir", "the journal lies within the workspace, which it would keep changing",
             "give a folder on this machine's own disk");
    }
  }

  void read_releaser(const ReclaimSurroundings& around) {
    exclusive("--oci-cluster-network", "--release-command");
    if (flags_.has("--oci-cluster-network")) {
      read_cluster_network(around);
    } else if (flags_.has("--release-command")) {
      options_.releaser =
          command_releaser(text("--release-command"), options_.cluster, options_.release_timeout);
    } else if (options_.apply) {
      reject("--apply", "nothing says how to give the nodes back",
             "give `--oci-cluster-network auto` on OCI, or `--release-command`");
    }
  }

  void read_cluster_network(const ReclaimSurroundings& around) {
    const std::string flag = "--oci-cluster-network";
    const Result<OciOptions> oci = read_oci_flags(arguments_);
    if (!oci) return append(flags_.errors, oci.error());
    const std::string id = arguments_.one(flag).value_or("");
    const ClusterNetworkChoice choice{options_.cluster, static_cast<int>(options_.nodes.size()),
                                      id == "auto" ? "" : id, text("--oci-compartment")};
    if (design_.resolved.equipment.offer.value().provider != "oci") {
      return reject(flag, "this design is not rented from OCI", "use `--release-command`");
    }
    if (id != "auto" && !id.starts_with("ocid1.clusternetwork.")) {
      return reject(flag, fmt::format("`{}` is no cluster network's OCID", abbreviate(id)),
                    "give `auto`, or what `terraform output cluster_network_id` prints");
    }
    if (id == "auto" && choice.compartment.empty() && oci->auth == OciAuth::kApiKey) {
      return reject(flag, "with an API key, `auto` needs a compartment to look in",
                    "give `--oci-compartment OCID`, or `--oci-auth instance_principal`");
    }
    Result<std::unique_ptr<Releaser>> releaser = cluster_network_releaser(choice, *oci, around);
    if (!releaser) return append(flags_.errors, releaser.error());
    options_.releaser = std::move(*releaser);
  }

  const Arguments& arguments_;
  const Design& design_;
  FlagReader flags_;
  ReclaimOptions options_;
};

}  // namespace

std::vector<Option> reclaim_flags() {
  std::vector<Option> options{
      {"DESIGN", "", "the saved design of the running cluster"},
      {"--apply", "", "really reclaim; without it, only say what would happen"},
      {"--hold", "REASON", "keep the cluster, and stop any reclaim that is under way"},
      {"--hold-for", "TIME", "how long the hold lasts (default until it is lifted)"},
      {"--lift-hold", "", "remove the hold"},
      {"--reset", "", "forget earlier releases, once the cluster is back"},
      {"--state-dir", "DIR",
       "the folder of the journal and the hold (default /var/lib/railyard/reclaim)"},
      {"--prometheus-url", "URL", "a Prometheus to ask about the nodes, in place of their agents"},
      {"--match", "LABELS",
       "the labels of this cluster's series in Prometheus, such as 'cluster=\"a\"'"},
      {"--agent-url", "URL",
       "each node's page of metrics, with {node} for its name (default "
       "http://{node}:9410/metrics)"},
      {"--idle-after", "TIME", "how long each node must have been idle (default the design's)"},
      {"--max-age", "TIME", "the age past which a node's sample no longer counts (default 2min)"},
      {"--squeue", "PROGRAM", "the program that lists Slurm's jobs (default squeue)"},
      {"--alertmanager-url", "URL", "an Alertmanager to send notices to, as alerts"},
      {"--notify-url-file", "FILE",
       "a file that holds the address of a webhook to post notices to"},
      {"--notify-command", "COMMAND", "a shell command that gets each notice on its input"},
      {"--grace", "TIME", "the wait between the notice and the archive (default 30min)"},
      {"--workspace-dir", "DIR", "the folder to archive (default the design's shared path)"},
      {"--exclude", "PATH", "a file or folder in the workspace to leave out of the archive", false,
       true},
      {"--archive", "REMOTE:PATH",
       "where the workspace is copied to (default workspace/ in the design's archive)"},
      {"--no-archive", "", "reclaim without archiving the workspace"},
      {"--archive-timeout", "TIME",
       "the longest that the copy may take, and again its check (default 12h)"},
      {"--rclone", "PROGRAM", "the program that reaches a remote (default rclone)"},
      {"--oci-cluster-network", "OCID",
       "the cluster network to terminate; `auto` finds it by the design's name"},
      {"--oci-compartment", "OCID",
       "the compartment in which `auto` looks for the cluster network (default this instance's)"},
      {"--release-command", "COMMAND",
       "a shell command that gives the nodes back, where there is no cluster network"},
      {"--release-timeout", "TIME",
       "the longest wait for the nodes to go, or for the release command (default 3h)"},
      {"--listen", "", "serve Alertmanager's webhook, and try to reclaim at each alert"},
      {"--host", "ADDRESS", "the address to serve the webhook on (default 127.0.0.1)"},
      {"--port", "N", "the port to serve on; 0 takes any that is free (default 9411)"},
      {"--token-file", "FILE", "a file that holds the token that Alertmanager must send"},
      {"--alert", "NAME", "the alert that starts an attempt (default ClusterIdle)"}};
  for (Option& option : oci_flags()) options.push_back(std::move(option));
  return options;
}

std::string state_folder_of(const Arguments& arguments) {
  return arguments.one("--state-dir").value_or("/var/lib/railyard/reclaim");
}

Result<ReclaimOptions> read_reclaim_flags(const Arguments& arguments, const Design& design,
                                          const ReclaimSurroundings& around) {
  return ReclaimFlags(arguments, design).read(around);
}

}  // namespace railyard
