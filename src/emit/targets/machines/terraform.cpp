// The values of the module in deploy/terraform. Its variables_design.tf declares them.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/document/value.h"
#include "base/format.h"
#include "base/text.h"
#include "design/deployment.h"
#include "design/design.h"
#include "design/metric_names.h"
#include "emit/markdown.h"
#include "emit/nodes.h"
#include "emit/static_files.h"
#include "emit/targets/machines/node_files.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

constexpr int kLongestIdleMinutes = 25 * 60;  // an alarm's day-long window, and an hour pending
constexpr int kMountTargetGbps = 20;          // one unit of `oci-file-storage`
constexpr int kNodesPerControllerCore = 128;  // assumed
constexpr Seconds kLongestMonth = 31 * kDay;

int64_t whole(double number) { return std::llround(number); }

Value texts(const std::vector<std::string>& items) {
  return Value::list({items.begin(), items.end()});
}

Value networks(const std::vector<Subnet>& subnets) {
  Value list = Value::list();
  for (const Subnet& subnet : subnets) list.push(format_subnet(subnet));
  return list;
}

// A quote goes by its own name, and says which offer it is for.
std::string shape_of(const Design& design) {
  for (const auto& quote : design.spec.quotes) {
    if (quote.name == design.cluster.offer && !quote.offer.empty()) return quote.offer;
  }
  return design.cluster.offer;
}

// It runs the nodes' image, and the racks' Grace CPUs are Arm.
Value controller(const Design& design, const Deployment& deployment) {
  const int64_t cores = std::ssize(deployment.nodes) / kNodesPerControllerCore;
  return Value::map(
      {{"name", deployment.controller},
       {"shape", nodes_per_rack(design) > 1 ? "VM.Standard.A1.Flex" : "VM.Standard.E5.Flex"},
       {"ocpus", std::clamp<int64_t>(cores, 4, 64)}});
}

// The first private /16 that the user's site does not use.
std::string vcn_cidr(const SecurityOptions& security) {
  constexpr Subnet kUsual{(172U << 24) | (16U << 16), 16};
  constexpr uint32_t kFirstRdmaBlock = 224;  // OCI's RDMA interfaces are in 10.224.0.0/12
  const auto is_free = [&](const Subnet& ours) {
    return !security.private_link ||
           std::ranges::none_of(security.private_link->networks, [&](const Subnet& theirs) {
             return theirs.holds(ours.address) || ours.holds(theirs.address);
           });
  };
  std::vector<Subnet> choices{kUsual};
  for (uint32_t block = 0; block < kFirstRdmaBlock; ++block) {
    choices.push_back({kPrivatePrefix.address | (block << 16), 16});
  }
  const auto found = std::ranges::find_if(choices, is_free);
  return format_subnet(found == choices.end() ? kUsual : *found);
}

Value ports(const Design& design) {
  const bool amd = is_amd(design.resolved.gpu.generation);
  const auto range = [](int first, int last) { return Value::list({first, last}); };
  const auto one = [&](int port) { return range(port, port); };
  return Value::map({{"slurmctld", one(kSlurmControllerPort)},
                     {"slurmd", one(kSlurmNodePort)},
                     {"slurmdbd", one(kSlurmAccountingPort)},
                     {"srun", range(kFirstSrunPort, kLastSrunPort)},
                     {"rendezvous", one(kRendezvousPort)},
                     {"node_exporter", one(kNodeExporterPort)},
                     {"gpu_exporter", one(amd ? kAmdExporterPort : kDcgmExporterPort)},
                     {"agent", one(kAgentPort)},
                     // Linux's own range, where NCCL and Gloo listen. It holds IMEX's 50000.
                     {"ephemeral", range(32768, 60999)},
                     {"ray", one(6379)},
                     {"ray_workers", range(10001, 19999)}});
}

// Sets `lustre` or `file_storage`, and returns the limit to ask for.
Result<std::string> add_file_system(const Design& design, Value& values) {
  const StorageTier* tier = design.storage.tier(StorageKind::kParallelFileSystem);
  if (tier == nullptr) return "";
  const StorageProduct* product = product_of(*tier, design.resolved.equipment);
  if (product != nullptr && product->id.starts_with("oci-lustre")) {
    const Bytes capacity = tier->units * product->capacity;
    const int64_t speed = whole(1000 * (product->read / kGBPerSecond) / (product->capacity / kTB));
    values.set("lustre",
               Value::map({{"capacity_gb", whole(capacity / kGB)}, {"mb_per_s_per_tb", speed}}));
    return fmt::format("- Lustre: {} at {} MB/s for each TB, which is {}.\n",
                       format_bytes(capacity), speed,
                       format_link_rate(tier->units * product->read));
  }
  if (product != nullptr && product->id == "oci-file-storage") {
    values.set("file_storage",
               Value::map({{"mount_targets", tier->units}, {"gbps", kMountTargetGbps}}));
    return fmt::format("- File Storage: {} of {} Gb/s.\n", counted(tier->units, "mount target"),
                       kMountTargetGbps);
  }
  return not_applicable(
      fmt::format("the module cannot create the file system `{}`", abbreviate(tier->product)),
      "set `data.file_system` to one of OCI's in `railyard catalog storage`");
}

void add_security(const SecurityOptions& security, Value& values) {
  values.set("vcn_cidr", vcn_cidr(security));
  values.set("admin_networks", networks(security.admin_networks));
  if (const std::optional<PrivateLink>& link = security.private_link) {
    values.set("private_link", Value::map({{"gbps", whole(std::ceil(link->rate / kGbps))},
                                           {"networks", networks(link->networks)}}));
  }
}

void add_alerts(const Design& design, Value& values) {
  const DeployOptions& options = design.spec.deploy;
  // Hardware alone is priced for a mean month, but runs through the longest too.
  const Seconds billed = design.work ? std::min(design.cost.period, kLongestMonth) : kLongestMonth;
  const Usd budget = design.cost.outlay.paid_by(billed, 1);
  values.set("monthly_budget", std::max<int64_t>(1, whole(std::ceil(budget / kUsd))));
  const int64_t minutes =
      std::min<int64_t>(whole(std::ceil(options.idle.after / kMinute)), kLongestIdleMinutes);
  // Rounded, since 100 times 0.07 is not 7.
  const double percent = std::max(0.01, std::round(1e4 * options.idle.below) / 100);
  values.set("idle", Value::map({{"below_percent", percent}, {"after_minutes", minutes}}));
  if (!options.alert_email.empty()) values.set("alert_email", options.alert_email);
  Value tags = Value::map();
  for (const auto& [key, text] : options.tags) tags.add({key, text});
  values.set("tags", std::move(tags));
}

std::string about(const Design& design, const Deployment& deployment, std::string_view storage) {
  std::string text = fmt::format(
      "\n## This design\n\nYour service limits must allow, in one availability domain:\n\n"
      "- {} of the shape {}, and a flexible VM, each with a boot volume of 250 GB.\n{}"
      "- A vault, a bastion, a budget, dynamic groups and a cost-tracking tag.\n\n"
      "The image should have {}.\n",
      counted(std::ssize(deployment.nodes), "node"), markdown_text(shape_of(design)), storage,
      baseline_in_words(design));
  if (nodes_per_rack(design) > 1) {
    text +=
        "\nChoose a fabric for each rack, and list them as `gpu_memory_fabric_ids`. Each must be\n"
        "available and healthy, with enough hosts:\n\n"
        "```sh\noci compute compute-gpu-memory-fabric list --compartment-id TENANCY\n```\n";
  }
  if (storage.empty()) {
    text +=
        "\nThere is no shared file system. The shared path is on the node's own drives, so log in\n"
        "to the node to submit jobs, and copy checkpoints to the bucket.\n";
  }
  if (design.spec.security.private_link) {
    text +=
        "\nThe private link needs `private_link_site`, even for `tofu test`. After the apply,\n"
        "take each tunnel's secret from OCI's console, choose IKEv2 there, and set up your\n"
        "router.\n";
  }
  return text;
}

}  // namespace

Emission emit_terraform(const Design& design) {
  if (!is_rented_from_oci(design)) {
    return not_applicable("the Terraform module is for clusters that are rented from OCI",
                          "use `railyard emit hosts` once the machines are running");
  }
  const Deployment deployment = deployment_of(design);
  Value values = Value::map({{"name", deployment.name},
                             {"shape", shape_of(design)},
                             {"placement", oci_placement(design)},
                             {"controller", controller(design, deployment)}});
  if (nodes_per_rack(design) > 1) values.set("nodes_per_rack", nodes_per_rack(design));
  const Result<std::string> storage = add_file_system(design, values);
  if (!storage) return tl::unexpected(storage.error());
  add_security(design.spec.security, values);
  add_alerts(design, values);
  values.set("ports", ports(design));
  values.set("node_names", texts(deployment.nodes));

  Emission files = node_files(design, deployment);
  if (!files) return files;
  for (EmittedFile& file : static_files("terraform")) {
    if (file.path == "README.md") file.content += about(design, deployment, *storage);
    files->push_back(std::move(file));
  }
  files->push_back({"terraform.tfvars.json", write_json(values)});
  return files;
}

}  // namespace railyard
