// One eBGP session on each link between switches, as in RFC 7938. Spines of a pod share an AS and
// so do the cores, so BGP's loop check refuses any path that goes down and up again. PFC could
// deadlock on such a path.
#include <iterator>

#include <fmt/format.h>

#include "emit/targets/switches/switch_configs.h"

namespace railyard {

std::string frr_conf(const RoceFabric& fabric, const RoceSwitch& device) {
  std::string neighbours;
  for (const RoutedPort& port : device.ports) {
    if (port.far_as == 0) continue;
    fmt::format_to(std::back_inserter(neighbours),
                   " neighbor {0} remote-as {1}\n"
                   " neighbor {0} peer-group FABRIC\n"
                   " neighbor {0} description {2}\n",
                   format_address(port.far_address), port.far_as, port.far_end);
  }
  return fmt::format(R"(frr defaults datacenter
hostname {name}
log syslog informational
service integrated-vtysh-config
!
! Only this network's hosts and loopbacks are announced or accepted.
ip prefix-list FABRIC seq 10 permit {hosts} le 32
ip prefix-list FABRIC seq 20 permit {loopbacks} le 32
!
route-map FABRIC permit 10
 match ip address prefix-list FABRIC
exit
!
router bgp {as}
 bgp router-id {id}
 bgp bestpath as-path multipath-relax
 neighbor FABRIC peer-group
{neighbours} !
 address-family ipv4 unicast
  redistribute connected route-map FABRIC
  neighbor FABRIC route-map FABRIC in
  neighbor FABRIC route-map FABRIC out
  maximum-paths {paths}
 exit-address-family
exit
)",
                     fmt::arg("name", device.name), fmt::arg("hosts", format_subnet(fabric.hosts)),
                     fmt::arg("loopbacks", format_subnet(fabric.loopbacks)),
                     fmt::arg("as", device.identity.as_number),
                     fmt::arg("id", format_address(device.identity.loopback)),
                     fmt::arg("neighbours", neighbours), fmt::arg("paths", device.equal_paths));
}

}  // namespace railyard
