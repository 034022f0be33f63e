#include "emit/targets/monitoring/reclaim_files.h"

#include <fmt/core.h>

#include "design/deployment.h"
#include "design/design.h"
#include "design/reclaiming.h"
#include "emit/nodes.h"
#include "emit/static_files.h"

namespace railyard {
namespace {

bool has_cluster_network(const Design& design) {
  return is_rented_from_oci(design) && oci_placement(design) == "cluster-network";
}

std::string settings(const Design& design) {
  return fmt::format(
      "# More flags for `railyard reclaim`. Without --apply it only logs what it would do.\n"
      "{}OPTIONS=\n#OPTIONS=--apply {}{}\n",
      has_cluster_network(design) ? "#RCLONE_CONFIG=/etc/railyard/rclone.conf\n" : "",
      has_cluster_network(design) ? "--oci-cluster-network auto --oci-auth instance_principal"
                                  : "--release-command /usr/local/sbin/release-nodes",
      design.spec.deploy.archive.empty() ? " --archive REMOTE:BUCKET/workspace" : "");
}

std::string archive_step(const Design& design) {
  if (!has_cluster_network(design) || !design.spec.deploy.archive.empty()) {
    return "Give root's rclone the archive's remote, with `rclone config`.";
  }
  return fmt::format(
      "To archive to the cluster's own bucket, uncomment `RCLONE_CONFIG` in "
      "`/etc/railyard/reclaim.env`, and write `bucket:{}-data` for `REMOTE:BUCKET`. For another "
      "place, give root's rclone a remote with `rclone config`.",
      deployment_of(design).name);
}

}  // namespace

void add_reclaim_route(const Design& design, Value& alertmanager) {
  if (!why_committed(design).empty()) return;
  const Value idle = Value::list({fmt::format("alertname={}", kClusterIdleAlert)});
  Value& route = *alertmanager.find("route");
  // Each repeat is another try. The second route keeps the alert going to people as well.
  Value routes = Value::list({Value::map({{"matchers", idle},
                                          {"receiver", "reclaim"},
                                          {"repeat_interval", "10m"},
                                          {"continue", true}}),
                              Value::map({{"matchers", idle}})});
  for (const Value& other : route.find("routes")->items()) routes.push(other);
  route.set("routes", std::move(routes));
  const Value token = Value::map({{"credentials_file", "/etc/railyard/reclaim-token"}});
  const Value webhook =
      Value::map({{"url", fmt::format("http://127.0.0.1:{}{}", kReclaimPort, kReclaimPath)},
                  {"send_resolved", false},
                  {"http_config", Value::map({{"authorization", token}})}});
  alertmanager.find("receivers")
      ->push(Value::map({{"name", "reclaim"}, {"webhook_configs", Value::list({webhook})}}));
}

void add_reclaim_files(const Design& design, std::vector<EmittedFile>& files) {
  if (!why_committed(design).empty()) return;
  files.push_back({"railyard-reclaim.service", static_text("monitoring/railyard-reclaim.service")});
  files.push_back({"reclaim.env", settings(design)});
}

std::string reclaim_steps(const Design& design) {
  if (!why_committed(design).empty()) return "";
  return fmt::format(
      "\n## Giving an idle cluster back\n\n"
      "`{}` also goes to `railyard reclaim`. That needs railyard's agent on every node, and on the "
      "controller railyard and `/etc/railyard/design.json`. Without it, Alertmanager logs a failed "
      "delivery and all else works. The `terraform` and `hosts` targets install it. Otherwise, as "
      "root on the controller:\n\n```\n"
      "apt-get install rclone\n"
      "cp -n reclaim.env /etc/railyard/\n"
      "install -m 644 railyard-reclaim.service /etc/systemd/system/\n"
      "systemctl enable --now railyard-reclaim\n```\n\n"
      "**At first it only logs** what it would have done, in `journalctl -u railyard-reclaim`. "
      "With `--apply`, it gives notice, waits 30 minutes, archives the shared file system and then "
      "**gives the nodes up for good**, with all that is on their own drives. To allow that:\n\n"
      "1. See that the receiver `page` reaches someone, since the notice goes there.\n"
      "2. {}\n3. {}\n"
      "4. Complete and uncomment the last line of `/etc/railyard/reclaim.env`, and restart the "
      "service.\n\n"
      "`railyard reclaim --hold REASON` keeps the cluster at any time.\n",
      kClusterIdleAlert, archive_step(design),
      has_cluster_network(design)
          ? "Set `allow_reclaim = true` in the Terraform module, and run both of its applies."
          : "Write `/usr/local/sbin/release-nodes`, a program that gives the nodes back.");
}

}  // namespace railyard
