// Prometheus's and Alertmanager's configuration, the exporters' settings and the folder's README.
#include <fmt/core.h>

#include "base/document/json.h"
#include "base/document/yaml_writer.h"
#include "base/format.h"
#include "base/text.h"
#include "design/metric_names.h"
#include "emit/markdown.h"
#include "emit/nodes.h"
#include "emit/static_files.h"
#include "emit/targets/monitoring/reclaim_files.h"
#include "emit/targets/monitoring/watch.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

constexpr int kTransceiverExporterPort = 9458;
// Beyond this, one Prometheus on a controller is unlikely to keep up.
constexpr size_t kMostNodesForOneServer = 2048;

Value relabel(std::string_view from, std::string_view regex, std::string_view to,
              std::string_view replacement) {
  return Value::map({{"source_labels", Value::list({from})},
                     {"regex", regex},
                     {"target_label", to},
                     {"replacement", replacement}});
}

// Every job reads the one list of names, which gives both the address and the `node` label.
Value scrape_job(std::string_view name, int port, std::vector<Value> metric_changes = {}) {
  const Value list = Value::map({{"files", Value::list({"nodes.yml"})}});
  return Value::map(
      {{"job_name", name},
       {"file_sd_configs", Value::list({list})},
       {"relabel_configs", Value::list({relabel("__address__", "(.+)", "node", "${1}"),
                                        relabel("__address__", "(.+)", "__address__",
                                                fmt::format("${{1}}:{}", port))})},
       {"metric_relabel_configs", Value::list(std::move(metric_changes))}});
}

Value gpu_scrape_job(const Design& design) {
  if (!is_amd(design.resolved.gpu.generation)) return scrape_job("gpu", kDcgmExporterPort);
  // Some of AMD's packages put `amd_` before every name.
  return scrape_job("gpu", kAmdExporterPort,
                    {relabel("__name__", "amd_(.+)", "__name__", "${1}"),
                     relabel("gpu_id", "(.+)", "gpu", "${1}")});
}

// The controller's own node_exporter gives only the age of the newest checkpoint.
Value checkpoint_scrape_job() {
  const Value target = Value::list({fmt::format("localhost:{}", kNodeExporterPort)});
  return Value::map({{"job_name", "checkpoints"},
                     {"params", Value::map({{"collect[]", Value::list({"textfile"})}})},
                     {"static_configs", Value::list({Value::map({{"targets", target}})})}});
}

Value prometheus(const Design& design, const Deployment& deployment) {
  // With hundreds of cores, these would be most of a node's series.
  const Value per_core = Value::map({{"source_labels", Value::list({"__name__"})},
                                     {"regex", "node_(cpu|cooling_device|schedstat|softnet)_.+"},
                                     {"action", "drop"}});
  Value jobs = Value::list({scrape_job("node", kNodeExporterPort, {per_core}),
                            gpu_scrape_job(design), scrape_job("railyard", kAgentPort)});
  if (design.storage.qos) jobs.push(checkpoint_scrape_job());
  if (watches_optics(design)) jobs.push(scrape_job("optics", kTransceiverExporterPort));
  const Value local = Value::list({Value::map({{"targets", Value::list({"localhost:9093"})}})});
  return Value::map(
      {{"global", Value::map({{"scrape_interval", "30s"},
                              {"evaluation_interval", "30s"},
                              {"external_labels", Value::map({{"cluster", deployment.name}})}})},
       {"rule_files", Value::list({"rules.yml"})},
       {"alerting",
        Value::map({{"alertmanagers", Value::list({Value::map({{"static_configs", local}})})}})},
       {"scrape_configs", jobs}});
}

Value targets(const Deployment& deployment) {
  Value names = Value::list();
  for (const std::string& node : deployment.nodes) names.push(node);
  return Value::list({Value::map({{"targets", names}})});
}

Value receiver(std::string_view name, const Design& design, const Deployment& deployment) {
  Value receiver = Value::map({{"name", name}});
  const std::string& address = design.spec.deploy.alert_email;
  if (address.empty()) return receiver;
  // Through the controller's own mail server, which holds any password.
  const Value mail = Value::map({{"to", address},
                                 {"from", "alertmanager@" + deployment.controller},
                                 {"smarthost", "localhost:25"},
                                 {"require_tls", false},
                                 {"send_resolved", true}});
  receiver.set("email_configs", Value::list({mail}));
  return receiver;
}

Value inhibition(std::string_view source, std::string_view target, std::string_view equal) {
  return Value::map({{"source_matchers", Value::list({source})},
                     {"target_matchers", Value::list({target})},
                     {"equal", Value::list({equal})}});
}

// Grouped by name, so that a switch that takes 32 nodes with it sends one message.
Value alertmanager(const Design& design, const Deployment& deployment) {
  const Value urgent = Value::map({{"matchers", Value::list({"severity=critical"})},
                                   {"receiver", "page"},
                                   {"repeat_interval", "1h"}});
  const Value quiet =
      Value::map({{"matchers", Value::list({"severity=info"})}, {"receiver", "nobody"}});
  Value config = Value::map(
      {{"route", Value::map({{"receiver", "ticket"},
                             {"group_by", Value::list({"cluster", "alertname"})},
                             {"repeat_interval", "12h"},
                             {"routes", Value::list({urgent, quiet})}})},
       {"receivers",
        Value::list({receiver("page", design, deployment), receiver("ticket", design, deployment),
                     Value::map({{"name", "nobody"}})})},
       {"inhibit_rules",
        Value::list({inhibition("alertname=NodeSilent", "severity=warning", "node"),
                     inhibition("alertname=ClusterIdle", "alertname=NodesIdle", "cluster")})}});
  add_reclaim_route(design, config);
  return config;
}

std::string dcgm_counters(GpuGeneration generation) {
  const bool fifth = generation == GpuGeneration::kBlackwell;
  return static_text("monitoring/dcgm-counters.csv") +
         static_text(fifth ? "monitoring/dcgm-nvlink5.csv" : "monitoring/dcgm-nvlink.csv");
}

std::string exporter_steps(const Design& design) {
  std::string steps =
      "install -m 644 node-exporter.env /etc/default/prometheus-node-exporter\n"
      "systemctl restart prometheus-node-exporter\n";
  steps +=
      is_amd(design.resolved.gpu.generation)
          ? "systemctl enable --now amd-metrics-exporter\n"
          : "install -D -m 644 dcgm-counters.csv /etc/dcgm-exporter/default-counters.csv\n"
            "systemctl restart nvidia-dcgm-exporter    # or: dcgm-exporter -f dcgm-counters.csv\n";
  return steps +
         "# With railyard installed, and the design at /etc/railyard/design.json:\n"
         "useradd --system railyard\n"
         "install -m 644 railyard-agent.service /etc/systemd/system/\n"
         "systemctl enable --now railyard-agent\n";
}

std::string_view delivery_note(const Design& design) {
  if (is_rented_from_oci(design)) {
    return "**Alerts reach nobody yet.** The Terraform module lets hosts call out only on ports 80 "
           "and 443, so no mail leaves. Give the receivers `page` and `ticket` in "
           "`alertmanager.yml` a Slack, PagerDuty or other webhook. OCI itself mails the module's "
           "own alarms.";
  }
  if (design.spec.deploy.alert_email.empty()) {
    return "**Alerts reach nobody yet.** Set `deploy.alert_email`, or fill in the receivers `page` "
           "and `ticket` in `alertmanager.yml`.";
  }
  return "**Mail needs a mail server on the controller**, at `localhost:25`. railyard installs "
         "none.";
}

std::vector<std::string> gaps(const Design& design, const Deployment& deployment) {
  std::vector<std::string> items{std::string(delivery_note(design))};
  items.push_back(fmt::format(
      "Without railyard's agent on the nodes, the group `agent` is silent{}.",
      design.work ? ", and so is `JobSlow`, which watches the job named `" + deployment.name + "`"
                  : ""));
  if (design.work && !design.mix) {
    items.emplace_back(
        "`CheckpointStale` needs `railyard checkpoint latest FOLDER --quick --metrics FILE` to run "
        "every minute, with a `.prom` file in node_exporter's textfile folder. The `hosts` and "
        "`terraform` targets set that up.");
  }
  if (has_rdma_ports(design) && !deployment.rdma_devices_known) {
    items.emplace_back(
        "`PortMissing` counts every RDMA port at the design's rate, so a storage port can hide a "
        "compute port that never came up. Set `deploy.rdma_devices`.");
  } else if (!has_rdma_ports(design) && design.cluster.nodes > 1) {
    items.emplace_back("This kind of network's ports are not counted; only frame errors are seen.");
  }
  if (watches_optics(design)) {
    items.push_back(fmt::format(
        "`OpticDimming` needs wobcom's transceiver-exporter on port {}, and optics that it can "
        "read through `ethtool -m`. Links between switches are not watched.",
        kTransceiverExporterPort));
  }
  if (deployment.nodes.size() > kMostNodesForOneServer) {
    items.push_back(
        fmt::format("For {}, expect to shard Prometheus and evaluate the rules over all shards.",
                    counted(static_cast<int64_t>(deployment.nodes.size()), "node")));
  }
  return items;
}

std::string readme(const Design& design, const Deployment& deployment,
                   const std::vector<RuleGroup>& groups) {
  std::vector<std::vector<std::string>> rows{{"Alert", "Severity", "What to do"}};
  for (const RuleGroup& group : groups) {
    for (const Alert& alert : group.alerts()) {
      rows.push_back({alert.name, std::string(severity_of(alert.urgency)), alert.runbook});
    }
  }
  return fmt::format(
      "# Monitoring {}\n\n## Notes\n\n- {}\n"
      "- Prometheus and Alertmanager listen on the controller alone, on ports 9090 and 9093. Reach "
      "them with `ssh -L`.\n- Grafana is yours to install; import `dashboard.json` into it.\n\n"
      "## Installing by hand\n\nThe `terraform` and `hosts` targets do all of this section, from "
      "their own copy of this folder. Otherwise, as root on every node, with the exporters "
      "installed:\n\n```\n{}```\n\n"
      "As root on `{}`, which must resolve the names in `nodes.yml`:\n\n```\n"
      "apt-get install prometheus prometheus-alertmanager\n"
      "promtool check config prometheus.yml && amtool check-config alertmanager.yml\n"
      "install -m 644 prometheus.yml rules.yml nodes.yml /etc/prometheus/\n"
      "install -m 600 -o prometheus alertmanager.yml /etc/prometheus/\n"
      "install -m 644 prometheus.env /etc/default/prometheus\n"
      "install -m 644 alertmanager.env /etc/default/prometheus-alertmanager\n"
      "systemctl restart prometheus prometheus-alertmanager\n```\n{}\n## Alerts\n\n{}\n"
      "railyard's tests run rules like these in a real Prometheus and Alertmanager, on made-up "
      "readings. They have never met a GPU's exporter, an adapter or Grafana.\n",
      deployment.name, join(gaps(design, deployment), "\n- "), exporter_steps(design),
      deployment.controller, reclaim_steps(design), markdown_table(rows));
}

}  // namespace

Emission emit_monitoring(const Design& design) {
  const Deployment deployment = deployment_of(design);
  const std::vector<RuleGroup> groups{gpu_rules(design), fabric_rules(design, deployment),
                                      work_rules(design, deployment), agent_rules()};
  Value rules = Value::list();
  for (const RuleGroup& group : groups) rules.push(group.value());
  std::vector<EmittedFile> files{{"README.md", readme(design, deployment, groups)},
                                 {"prometheus.yml", write_yaml(prometheus(design, deployment))},
                                 {"nodes.yml", write_yaml(targets(deployment))},
                                 {"rules.yml", write_yaml(Value::map({{"groups", rules}}))},
                                 {"alertmanager.yml", write_yaml(alertmanager(design, deployment))},
                                 {"dashboard.json", write_json(dashboard(design, deployment))}};
  for (const std::string name :
       {"prometheus.env", "alertmanager.env", "node-exporter.env", "railyard-agent.service"}) {
    files.push_back({name, static_text("monitoring/" + name)});
  }
  if (const GpuGeneration generation = design.resolved.gpu.generation; !is_amd(generation)) {
    files.push_back({"dcgm-counters.csv", dcgm_counters(generation)});
  }
  add_reclaim_files(design, files);
  return files;
}

}  // namespace railyard
