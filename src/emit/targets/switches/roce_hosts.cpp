#include "emit/targets/switches/roce_hosts.h"

#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "cluster/fabric/roce.h"
#include "design/cable_list.h"
#include "design/deployment.h"
#include "design/design.h"
#include "emit/shell.h"

namespace railyard {
namespace {

std::string settings() {
  std::string text = "# shellcheck shell=bash disable=SC2034\n# Read by roce-host.sh.\n";
  for (const auto& [name, value] : {std::pair("MTU", kRoceInterfaceMtu),
                                    {"DATA_DSCP", kRoceDataDscp},
                                    {"DATA_PRIORITY", kRoceDataPriority},
                                    {"TRAFFIC_CLASS", kRoceTrafficClass},
                                    {"CNP_DSCP", kRoceNotificationDscp},
                                    {"CNP_PRIORITY", kRoceNotificationPriority}}) {
    text += shell_variable(name, std::to_string(value));
  }
  return text;
}

}  // namespace

std::vector<EmittedFile> roce_host_files(const Design& design, const Graph& graph,
                                         const AddressPlan& plan,
                                         const std::vector<std::string>& adapters) {
  // A guess could name the adapter by which the host is reached.
  const bool known = deployment_of(design).rdma_devices_known;
  std::string table = "host\tport\tdevice\taddress\tgateway\tnetwork\tgbps\tcable_m\n";
  for (const AddressBlock& block : plan.blocks) {
    if (block.use != "hosts" ||
        network_in(design.networks, block.network).kind != NetworkKind::kRoce)
      continue;
    const std::string network = format_subnet(block.block);
    const int cable_m = longest_cable_m(design, block.network);
    for (const int index : graph.links_of(block.network)) {
      const Link& link = graph.links[index];
      const Device& host = graph.devices[link.lower.device];
      if (host.is_switch()) continue;
      const bool named =
          known && host.role == DeviceRole::kNode && link.network == NetworkRole::kCompute;
      const LinkAddresses& ends = plan.links[index];
      fmt::format_to(std::back_inserter(table), "{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", host.name,
                     graph.port_name(link, link.lower), named ? adapters[link.lower.port] : "-",
                     format_subnet({ends.lower, ends.length}), format_address(ends.upper), network,
                     std::lround(link.rate / kGbps), cable_m);
    }
  }
  return {{"hosts/ports.tsv", std::move(table)}, {"hosts/settings.sh", settings()}};
}

}  // namespace railyard
