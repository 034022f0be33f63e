// The check `cabling`: every link of the fabric, each node's ports, and the error counters.
#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/format.h"
#include "base/text.h"
#include "check/cabling/compare/matching.h"
#include "check/cabling/fabric_evidence.h"
#include "check/cabling/faults/compared_survey.h"
#include "check/cabling/faults/node_ports.h"
#include "check/fabric/counter_limits.h"
#include "check/fabric/odd_links.h"
#include "design/deployment.h"
#include "design/rebuild.h"

namespace railyard {
namespace {

std::string irrelevance(const Design& design) {
  const NetworkKind kind = design.networks.compute.kind;
  if (kind == NetworkKind::kInfiniband || kind == NetworkKind::kRoce) return "";
  if (kind == NetworkKind::kNone) return "the design has no network between its nodes";
  return fmt::format("the network is {}, and not InfiniBand or RoCE", name_of(kind));
}

class CablingCheck {
 public:
  CablingCheck(Examination& examination, std::span<const EvidenceFile> files)
      : examination_(examination),
        design_(examination.design),
        networks_(design_.networks),
        roster_(examination.roster),
        evidence_(read_fabric_evidence(files)),
        excused_(roster_.size()) {
    result_.unreadable = evidence_.unreadable;
    Deployment deployment = deployment_of(design_);
    if (std::ssize(deployment.rdma_devices) == networks_.compute.node_ports.count)
      adapters_ = {std::move(deployment.rdma_devices), deployment.rdma_devices_known};
  }

  CheckResult run() && {
    if (design_.resolved.equipment.owned() && !networks_.compute.tiers.empty()) {
      Result<PhysicalDesign> physical = rebuild_physical(design_);
      if (!physical) return {.unreadable = std::move(physical.error())};
      physical_ = std::move(*physical);
      compute_.emplace(networks_, physical_, NetworkRole::kCompute);
      compare_dumps();
      compare_neighbours();
    }
    FaultList faults;
    judge_ports(faults);
    judge_counters(faults);
    std::ranges::move(std::move(faults).folded(), std::back_inserter(result_.faults));
    if (compute_ && result_.seen.empty() && !summary_.empty()) summary_.emplace_back("no links");
    result_.summary = join(summary_, "; ");
    return std::move(result_);
  }

 private:
  const Blueprint* plan() const { return compute_ ? &*compute_ : nullptr; }

  Survey matched(Survey survey, const Blueprint& blueprint) const {
    const DesignedAdapters designed =
        blueprint.role() == NetworkRole::kCompute ? adapters_ : DesignedAdapters();
    guess_adapter_order(survey, blueprint, designed);
    tidy_links(survey);
    match_devices(survey, blueprint);
    learn_adapter_order(survey, blueprint, designed);
    return survey;
  }

  // Its size tells, unless much of it is missing; then the better fit does.
  bool is_of_storage(const FabricDump* dump, const AdapterOwners& owners) {
    const Network& storage = networks_.storage;
    if (storage.kind != NetworkKind::kInfiniband || storage.tiers.empty()) return false;
    const int subnet = networks_.compute.cables() / networks_.compute.islands();
    const auto links = static_cast<int>(dump->links.size());
    if (networks_.compute.kind == NetworkKind::kInfiniband &&
        2 * std::abs(links - subnet) < std::abs(links - storage.cables()))
      return false;
    if (!storage_) storage_.emplace(networks_, physical_, NetworkRole::kStorage);
    const auto fit = [&](const Blueprint& blueprint) {
      const Survey survey = matched(survey_of({&dump, 1}, owners, blueprint, roster_), blueprint);
      return std::pair(std::ranges::count_if(survey.devices,
                                             [](const SeenDevice& each) {
                                               return each.is_switch && each.namesake != kNowhere;
                                             }),
                       agreeing_links(survey, blueprint));
    };
    return networks_.compute.kind != NetworkKind::kInfiniband || fit(*storage_) > fit(*compute_);
  }

  void compare_dumps() {
    AdapterOwners owners;
    for (const auto& [file, host] : evidence_.adapters) {
      for (const AdapterPort& port : host.ports) {
        if (port.guid != 0 && !host.host.empty()) owners[port.guid] = {host.host, port.label()};
      }
    }
    std::vector<const FabricDump*> of_compute;
    std::vector<const FabricDump*> of_storage;
    for (const FabricDump& dump : evidence_.dumps) {
      (is_of_storage(&dump, owners) ? of_storage : of_compute).push_back(&dump);
      for (Finding& finding : unanswered_nodes(dump))
        result_.faults.push_back({std::move(finding)});
    }
    for (const auto& view : views_among(of_compute))
      compare(survey_of(view, owners, *compute_, roster_), *compute_);
    for (const auto& view : views_among(of_storage))
      compare(survey_of(view, owners, *storage_, roster_), *storage_);
    require_every_subnet();
  }

  void compare_neighbours() {
    if (networks_.compute.kind != NetworkKind::kRoce) return;
    std::vector<HostNeighbours> hosts;
    std::map<std::string, const EvidenceFile*> files;
    for (auto& [file, host] : evidence_.neighbours) {
      if (host.host.empty()) {
        const std::optional<int> node = examination_.node_of("", *file);
        if (!node) continue;
        host.host = roster_.seen_as(*node);
      }
      files.emplace(host.host, file);
      hosts.push_back(std::move(host));
    }
    if (hosts.empty()) return;
    compare(survey_of(hosts, *compute_, roster_), *compute_);
    for (const auto& [host, file] : files) {
      if (!roster_.find(host)) examination_.strangers.add(host, *file);
    }
  }

  // Thousands of faults would only say that this is some other fabric.
  bool is_foreign(const Survey& survey, const Blueprint& blueprint) {
    const int64_t agreeing = agreeing_links(survey, blueprint);
    const bool has_our_names = std::ranges::any_of(
        survey.devices, [](const SeenDevice& each) { return each.namesake != kNowhere; });
    if (survey.by_hosts ||
        (agreeing > 0 && (has_our_names || 2 * agreeing >= std::ssize(survey.links))))
      return false;
    result_.faults.push_back(
        {{.code = "other-fabric",
          .subject = survey.source->name,
          .message =
              fmt::format("this is not the design's fabric: it has {} and {}, of which {} fit; the "
                          "design has {} and {}",
                          counted(std::ranges::count(survey.devices, true, &SeenDevice::is_switch),
                                  "switch", "switches"),
                          counted(std::ssize(survey.links), "link"), format_integer(agreeing),
                          format_integer(blueprint.network().switches()),
                          format_integer(blueprint.network().cables())),
          .remedy = "dump it from a compute adapter, with `-C`; or give the site's names as "
                    "`cluster.host_names`, and plan again",
          .location = {survey.source}}});
    return true;
  }

  void compare(Survey found, const Blueprint& blueprint) {
    Survey survey = matched(std::move(found), blueprint);
    if (is_foreign(survey, blueprint)) return;
    tidy_links(survey);
    const ComparedSurvey& compared = surveys_.emplace_back(std::move(survey), blueprint);
    FaultList faults;
    add_absences(compared, faults);
    add_mixups(compared, faults);
    add_weak_links(compared, faults);
    keep_new(std::move(faults).folded());
    for (const SeenDevice& seen : compared.survey.devices) {
      if (!blueprint.is_node(seen.device)) continue;
      roster_.adopt(seen.name, seen.device);
      roster_.admit(seen.name);
    }
    note_coverage(compared);
  }

  // Two tools show the same fault. The first to tell of it is kept.
  void keep_new(std::vector<Fault> faults) {
    const std::set<std::string> earlier = told_;
    for (Fault& fault : faults) {
      const Finding& finding = fault.finding;
      told_.insert(finding.code + finding.message);
      if (earlier.contains(finding.code + finding.message)) continue;
      if (finding.code.starts_with("missing-") || finding.code.starts_with("link-")) {
        for (const int node : fault.nodes) excused_[node] = true;
      }
      result_.faults.push_back(std::move(fault));
    }
  }

  void note_coverage(const ComparedSurvey& compared) {
    const Survey& survey = compared.survey;
    const bool is_compute = compared.plan.role() == NetworkRole::kCompute;
    for (size_t index = 0; const PlannedLink& link : compared.plan.links()) {
      if (!compared.diff.wanted[index++] || !is_compute) continue;
      islands_.insert(compared.plan.island(link.upper.device));
      if (compared.plan.is_node(link.lower.device)) result_.seen.push_back(link.lower.device);
    }
    if (!summed_up_.insert(compared.plan.role()).second) return;
    const auto links =
        std::ranges::count_if(compared.diff.planned_for, [](int each) { return each != kNowhere; });
    const auto switches = std::ranges::count_if(survey.devices, [](const SeenDevice& each) {
      return each.is_switch && each.device != kNowhere;
    });
    const bool has_rates =
        std::ranges::any_of(survey.links, [](const SeenLink& link) { return link.rate.stated(); });
    summary_.push_back(
        fmt::format("{} on {}{}", counted(links, survey.by_hosts ? "node link" : "link"),
                    is_compute ? counted(switches, "switch", "switches")
                               : counted(switches, "storage switch", "storage switches"),
                    has_rates || survey.by_hosts ? "" : ", without rates"));
  }

  void require_every_subnet() {
    const int subnets = networks_.compute.islands();
    if (islands_.empty() || std::ssize(islands_) == subnets) return;
    std::vector<std::string> leaves;
    for (const int leaf : physical_.graph.devices_of(DeviceRole::kLeaf)) {
      if (islands_.insert(compute_->island(leaf)).second)
        leaves.push_back(compute_->device(leaf).name);
    }
    result_.faults.push_back(
        {{.code = "missing-subnet",
          .subject = leaves.front(),
          .message = fmt::format("the fabric is {} subnets, and no dump shows {} of {}", subnets,
                                 leaves.size() == 1 ? "that" : "those", some_of(leaves)),
          .remedy = "give one for each plane or rail: `ibnetdiscover -C ADAPTER` picks it"},
         result_.seen});
  }

  // Where the switches are ours, the nodes' ports alone do not pass the cabling.
  void judge_ports(FaultList& faults) {
    std::map<int, std::vector<AdapterPort>> nodes;
    for (auto& [file, host] : evidence_.adapters) {
      if (const std::optional<int> node = examination_.node_of(host.host, *file))
        nodes[*node] = std::move(host.ports);
    }
    if (nodes.empty()) return;
    add_port_faults(nodes, networks_.compute, adapters_, plan(), roster_, excused_, faults);
    for (const auto& [node, ports] : nodes) {
      if (!compute_) result_.seen.push_back(node);
    }
    summary_.push_back("the ports of " + counted(std::ssize(nodes), "node"));
  }

  void judge_counters(FaultList& faults) {
    std::vector<CountedPorts> counters;
    int64_t ports = 0;
    for (auto& [file, report] : evidence_.counters) {
      ports += report.ports_checked;
      for (Finding& finding : failed_queries(report, make_source(file->path, "")))
        faults.add({std::move(finding)});
      const bool is_local = file->format == "perfquery" && !host_of_folder(file->path).empty();
      counters.push_back(
          {std::move(report),
           is_local ? examination_.node_of("", *file).value_or(kNowhere) : kNowhere});
    }
    if (counters.empty()) return;
    std::vector<const ComparedSurvey*> surveys;
    for (const ComparedSurvey& each : surveys_) surveys.push_back(&each);
    add_counter_faults(counters, surveys, plan(), roster_, faults);
    summary_.push_back(counted(ports, "port's counters", "ports' counters"));
  }

  Examination& examination_;
  const Design& design_;
  const Networks& networks_;
  Roster& roster_;
  FabricEvidence evidence_;
  DesignedAdapters adapters_;
  PhysicalDesign physical_;
  std::optional<Blueprint> compute_;  // absent where a provider runs the network
  std::optional<Blueprint> storage_;
  std::deque<ComparedSurvey> surveys_;
  std::vector<bool> excused_;  // nodes that have a link down or slow
  std::set<std::string> told_;
  std::set<int> islands_;
  std::set<NetworkRole> summed_up_;
  std::vector<std::string> summary_;
  CheckResult result_;
};

CheckResult check_cabling(Examination& examination, std::span<const EvidenceFile> files) {
  return CablingCheck(examination, files).run();
}

}  // namespace

std::vector<Check> fabric_checks() {
  return {{"cabling",
           {"ibnetdiscover", "iblinkinfo", "lldpctl", "ibstat", "ibqueryerrors", "perfquery"},
           "the output of `ibstat`, and for your own switches of `ibnetdiscover` or `lldpctl`",
           check_cabling,
           irrelevance}};
}

}  // namespace railyard
