// A request for quotation that any vendor can answer. It names no price, budget, seller, product
// or model.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "design/design.h"
#include "emit/markdown.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::string_view kReadme = R"(# Request for quotation

1. Read `rfq.md`, add your contact and the date for answers, and send it to each vendor.
2. Add each answer to your spec under `quotes`.
3. Run `railyard plan SPEC`. It ranks them, and gives the price at which each loser would win.
4. Put the floors that the contract agrees under `acceptance`, and save the design with `-o`.
)";

// "_oci_16_nodes_", so that one name can be sought in another word by word.
std::string as_words(std::string_view name) {
  std::string words = lower(name);
  const auto parts_words = [](char c) {
    return static_cast<unsigned char>(c) < 0x80 && !is_digit(c) && (c < 'a' || c > 'z');
  };
  std::ranges::replace_if(words, parts_words, '_');
  return '_' + words + '_';
}

// A project is often named after the seller that it was first planned for.
std::string title_of(const Design& design) {
  // Not the catalog's list, which would let a later release write another file for a saved design.
  std::vector<std::string> sellers{"oci",    "oracle", "aws",       "amazon", "azure",
                                   "gcp",    "google", "coreweave", "nebius", "lambda",
                                   "crusoe", "runpod", "together"};
  sellers.push_back(design.cluster.offer);
  if (!design.resolved.equipment.owned()) sellers.push_back(design.cluster.hosting);
  for (const Quote& quote : design.spec.quotes) sellers.push_back(quote.name);
  const std::string name = as_words(design.spec.name);
  const bool tells = std::ranges::any_of(sellers, [&](const std::string& seller) {
    return !seller.empty() && name.find(as_words(seller)) != std::string::npos;
  });
  return tells ? "GPU cluster" : markdown_text(design.spec.name);
}

std::string whole_days(double days) { return counted(static_cast<int64_t>(days), "day"); }

std::string scope(const Design& design) {
  const ChosenCluster& cluster = design.cluster;
  const bool owned = design.resolved.equipment.owned();
  Rows rows{{"Item", "Requirement"},
            {"Supply", owned ? "Purchase, delivered, installed and tested" : "Rental, dedicated"},
            {"GPUs at work", fmt::format("{} × {}", format_integer(cluster.gpus),
                                         markdown_text(design.resolved.gpu.name))},
            {"Nodes", fmt::format("{}, and {} on the same fabric", format_integer(cluster.nodes),
                                  counted(cluster.spare_nodes, "spare"))}};
  if (!design.spec.cluster.region.empty()) {
    rows.push_back({"Region", markdown_text(list_in_words(design.spec.cluster.region, "or"))});
  }
  if (design.mix && !owned) {
    rows.push_back({"Needed for", whole_days(std::ceil(design.mix->queue.period / kDay))});
  }
  if (!design.spec.model || !design.work) return markdown_table(rows);
  const Seconds run = design.work->run.finish.quantile(design.spec.goal.confidence);
  if (!owned) rows.push_back({"Needed for", "at least " + whole_days(std::ceil(run / kDay))});
  if (const std::optional<Seconds>& deadline = design.spec.goal.deadline) {
    const double slack = std::floor((*deadline - run) / kDay);
    rows.push_back({"Accepted and ready",
                    slack < 1 ? "at once" : "within " + whole_days(slack) + " of the order"});
  }
  return markdown_table(rows);
}

std::string ports_in_words(const Ports& ports) {
  return fmt::format("{} × {}", ports.count, format_link_rate(ports.rate));
}

std::string nodes(const Design& design) {
  const NodeShape& shape = design.resolved.equipment.shape();
  const Gpu& gpu = design.resolved.gpu;
  Rows rows{{"Each node", "At least"},
            {"GPUs", fmt::format("{}, each with {}", shape.gpus, format_gib(gpu.memory))}};
  if (shape.scale_up_domain > 1) {
    rows.push_back({"GPU-to-GPU links",
                    fmt::format("{} each way for each GPU, among {} GPUs",
                                format_throughput(gpu.scale_up_bandwidth), shape.scale_up_domain)});
  }
  if (shape.cores > 0) rows.push_back({"CPU cores", format_integer(shape.cores)});
  if (shape.ram > Bytes{}) rows.push_back({"Memory", format_gib(shape.ram)});
  if (shape.nvme_drives > 0) rows.push_back({"Local NVMe", format_bytes(shape.nvme_capacity)});
  if (shape.front_end.count > 0) {
    rows.push_back({"Storage and front-end network", format_link_rate(shape.front_end.total())});
  }
  return markdown_table(rows);
}

// A cloud's own transport would give its name away.
std::string_view transport_of(NetworkKind kind, bool owned) {
  if (kind == NetworkKind::kTcp) return "Ethernet";
  if (owned && kind == NetworkKind::kInfiniband) return "InfiniBand";
  if (owned && kind == NetworkKind::kRoce) return "Ethernet with RoCE v2";
  return "InfiniBand, RoCE v2 or an equivalent that reaches the floors below";
}

std::string fabric(const Design& design) {
  const Equipment& equipment = design.resolved.equipment;
  const NetworkProfile profile = network_profile(equipment, design.networks);
  if (profile.kind == NetworkKind::kNone) return "No network between GPU nodes is needed.\n";
  const bool thin = profile.oversubscription > 1;
  Rows rows{{"Compute fabric", "Requirement"},
            {"Transport", std::string(transport_of(profile.kind, equipment.owned()))},
            {"Each node", format_link_rate(profile.node_bandwidth) + " each way"},
            {"Oversubscription", thin ? fmt::format("none within {}, and at most {}:1 beyond",
                                                    counted(profile.nonblocking_nodes, "node"),
                                                    format_number(profile.oversubscription))
                                      : "none"}};
  if (profile.in_network_reduction) rows.push_back({"Reduction in the switches", "required"});
  if (!equipment.owned()) return markdown_table(rows);
  Rows built{{"Network", "Ports of a node", "Tiers", "Switches", "Links"}};
  for (const BuiltNetwork& each : with_parts(design.networks, equipment)) {
    const Network& network = each.network;
    if (network.tiers.empty()) continue;
    built.push_back({std::string(each.name), ports_in_words(network.node_ports),
                     std::to_string(network.tiers.size()), format_integer(network.switches()),
                     format_integer(network.cables())});
  }
  return markdown_table(rows) + "\nOur own design has these networks. Others may be offered.\n\n" +
         markdown_table(built);
}

std::string storage(const Design& design) {
  Rows rows{{"Shared storage", "Usable capacity, at least"}};
  for (const StorageTier& tier : design.storage.tiers) {
    if (tier.kind == StorageKind::kLocalNvme || tier.needed.capacity <= Bytes{}) continue;
    rows.push_back({tier.kind == StorageKind::kObjectStore ? "Object store"
                                                           : "Parallel file system, on all nodes",
                    format_bytes(tier.needed.capacity)});
  }
  return rows.size() > 1 ? markdown_table(rows) : "No shared storage is needed.\n";
}

std::string power(const Design& design) {
  const Facility& facility = design.facility;
  if (!facility.racks) {
    return fmt::format(
        "The equipment draws about {} at its peak. Power and cooling are the vendor's, and must "
        "hold every GPU at its full {} without throttling.\n",
        format_power(facility.it.total()), format_power(design.resolved.gpu.power));
  }
  const Racks& racks = *facility.racks;
  Rows rows{{"Item", "As designed"},
            {"Equipment, at its peak", format_power(facility.it.total())},
            {"With cooling and losses", format_power(facility.total_power())},
            {"Racks", fmt::format("{} of compute and {} of support", racks.compute, racks.support)},
            {"Fullest rack", fmt::format("{}, {} kg", format_power(racks.power_per_rack),
                                         format_number(racks.weight_per_rack_kg))}};
  if (facility.cooling) rows.push_back({"Cooling", std::string(name_of(facility.cooling->method))});
  return markdown_table(rows);
}

std::string where(const CollectiveFloor& floor) {
  if (floor.span == Span::kNode) return "every node";
  if (floor.span == Span::kPair) return "any pair of nodes";
  return "all " + counted(floor.nodes, "node");
}

std::string acceptance(const Design& design) {
  const Acceptance& floors = design.acceptance;
  Rows rows{{"Test", "On", "Passes at"}};
  for (const CollectiveFloor& floor : floors.collectives) {
    rows.push_back({fmt::format("nccl-tests `{0}_perf -b {1}G -e {1}G`", name_of(floor.collective),
                                format_number(floor.size / kGiB)),
                    where(floor), format_throughput(floor.bus.least) + " of bus bandwidth"});
  }
  for (const auto& [verb, floor] :
       {std::pair("reads", &floors.storage_read), {"writes", &floors.storage_write}}) {
    if (!*floor) continue;
    rows.push_back({fmt::format("fio or IOR, large sequential direct {}", verb),
                    "the file system, from all nodes", format_throughput((*floor)->least)});
  }
  rows.push_back(
      {fmt::format("Burn-in at full load for {} hours", format_number(floors.burn_in / kHour)),
       "every node, with the spares",
       "no failed diagnostic, uncorrectable memory error, lost link or thermal "
       "throttling"});
  return markdown_table(rows) +
         "\nCollectives run with one rank on each GPU, and the out-of-place figure counts; "
         "rccl-tests serves for AMD GPUs. The vendor hands over the logs. A node that fails is "
         "replaced and tested again, and payment falls due only once every test has passed.\n";
}

std::string answers(const Design& design) {
  Rows rows{{"Please state", "Answer"}};
  const auto ask = [&](std::initializer_list<const char*> questions) {
    for (const char* question : questions) rows.push_back({question, ""});
  };
  if (design.resolved.equipment.owned()) {
    ask({"Price of each node, switch, cable, optic and storage unit", "Price of installation",
         "Warranty, support and their yearly price", "Prepayment", "Delivery date or lead time",
         "Spare parts on site, and the time to replace a node"});
  } else {
    ask({"Price per GPU-hour, for each term on offer", "Minimum and maximum nodes", "Prepayment",
         "Credits, and when they expire", "Start date or lead time", "Region",
         "Network, its speed for each node, and its oversubscription",
         "Storage included, and the price of more", "Egress included, and the price of more",
         "Spare nodes at no charge", "Availability of a node, and the remedy if it is missed"});
  }
  ask({"Every departure from this request"});
  return markdown_table(rows);
}

}  // namespace

Emission emit_rfq(const Design& design) {
  if (design.acceptance.burn_in == Seconds{}) {
    return not_applicable("this design has no acceptance floors", "plan it again from its `spec`");
  }
  std::string text = fmt::format(
      "# Request for quotation: {}\n\nWe ask for a quotation for the cluster below, for training "
      "AI models. Equivalent equipment is welcome if it passes the acceptance tests.\n",
      title_of(design));
  for (const auto& [heading, part] : {std::pair("Scope", &scope),
                                      {"Nodes", &nodes},
                                      {"Fabric", &fabric},
                                      {"Storage", &storage},
                                      {"Power", &power},
                                      {"Acceptance", &acceptance},
                                      {"Your answer", &answers}}) {
    text += fmt::format("\n## {}\n\n{}", heading, part(design));
  }
  return std::vector<EmittedFile>{{"rfq.md", std::move(text)}, {"README.md", std::string(kReadme)}};
}

}  // namespace railyard
