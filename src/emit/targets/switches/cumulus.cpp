// The commands are those of the Cumulus Linux 5.9 user guide: Switch Port Attributes, Quality of
// Service, and RDMA over Converged Ethernet.
#include <iterator>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "emit/shell.h"
#include "emit/targets/switches/switch_configs.h"

namespace railyard {
namespace {

constexpr std::string_view kHeader = "# shellcheck shell=bash\n# Read by apply-cumulus.sh.\n";
constexpr int kSpectrum4CageGbps = 800;

std::string port_name(const FrontPort& port) {
  return port.parts == 1 ? fmt::format("swp{}", port.cage + 1)
                         : fmt::format("swp{}s{}", port.cage + 1, port.part);
}

// Spectrum-4 switches link to each other only if they negotiate, which a set speed turns off.
// Spectrum-3's 400G modules cannot negotiate.
std::string speed_setting(const RoceTier& tier, const FrontPort& port) {
  const bool negotiates =
      tier.cage_gbps >= kSpectrum4CageGbps && port.parts * port.gbps == tier.cage_gbps;
  return negotiates ? "link auto-negotiate on" : fmt::format("link speed {}G", port.gbps);
}

// One command for each setting, with all the ports that take it.
std::string interface_commands(const std::map<std::string, std::vector<std::string>>& settings) {
  std::string text;
  for (const auto& [setting, ports] : settings) {
    text += fmt::format("nv set interface {} {}\n", join(ports, ","), setting);
  }
  return text;
}

std::string port_commands(const RoceTier& tier) {
  std::map<std::string, std::vector<std::string>> cages;
  std::map<std::string, std::vector<std::string>> ports;
  int last_cage = kNowhere;
  for (const FrontPort& port : tier.ports) {
    if (std::exchange(last_cage, port.cage) != port.cage) {
      cages[fmt::format("link breakout {}x", port.parts)].push_back(port_name({port.cage}));
    }
    for (const std::string& setting :
         {speed_setting(tier, port), fmt::format("link mtu {}", kRoceInterfaceMtu),
          std::string("link state up"), std::string("qos pfc-watchdog state enable")}) {
      ports[setting].push_back(port_name(port));
    }
  }
  return interface_commands(cages) + interface_commands(ports);
}

}  // namespace

std::string cumulus_tier(const RoceFabric& fabric, const RoceTier& tier) {
  return fmt::format(
      R"({header}
# BGP comes from frr.conf.
nv set system config apply ignore /etc/frr/frr.conf
nv set system config apply ignore /etc/frr/daemons

# This mode trusts DSCP, and serves congestion notifications first.
nv set qos roce enable on
nv set qos roce mode lossless
nv set qos mapping default-global dscp {dscp} switch-priority {priority}
nv set qos mapping default-global dscp {cnp_dscp} switch-priority {cnp_priority}
nv set qos pfc default-global switch-priority {priority}
# The switch works out its chip's headroom from the longest cable.
nv set qos pfc default-global cable-length {cable_m}
nv set qos congestion-control default-global traffic-class {priority} ecn enable
nv set qos congestion-control default-global traffic-class {priority} min-threshold {ecn_min:.0f}
nv set qos congestion-control default-global traffic-class {priority} max-threshold {ecn_max:.0f}

{ports})",
      fmt::arg("header", kHeader), fmt::arg("dscp", kRoceDataDscp),
      fmt::arg("priority", kRoceDataPriority), fmt::arg("cnp_dscp", kRoceNotificationDscp),
      fmt::arg("cnp_priority", kRoceNotificationPriority), fmt::arg("cable_m", fabric.cable_m),
      fmt::arg("ecn_min", tier.buffers.ecn_min / kByte),
      fmt::arg("ecn_max", tier.buffers.ecn_max / kByte), fmt::arg("ports", port_commands(tier)));
}

std::string cumulus_switch(const RoceSwitch& device) {
  std::string text =
      fmt::format("{}nv set system hostname {}\nnv set interface lo ip address {}\n", kHeader,
                  shell_word(device.name), format_subnet({device.identity.loopback}));
  for (const RoutedPort& port : device.ports) {
    fmt::format_to(std::back_inserter(text),
                   "nv set interface {0} ip address {1}\nnv set interface {0} description {2}\n",
                   port_name(port.front), format_subnet(port.address), shell_word(port.far_end));
  }
  return text;
}

}  // namespace railyard
