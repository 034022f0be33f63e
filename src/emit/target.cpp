#include "emit/target.h"

#include <array>

#include "emit/targets/targets.h"

namespace railyard {

tl::unexpected<Findings> not_applicable(std::string why, std::string instead) {
  return fail({.code = std::string(kNotApplicable),
               .message = std::move(why),
               .remedy = std::move(instead)});
}

std::span<const Target> all_targets() {
  static constexpr auto kTargets = std::to_array<Target>({
      {"rfq", emit_rfq, "a request for quotation, to send to vendors"},
      {"parts", emit_parts, "what to order, and where it goes"},
      {"netbox", emit_netbox, "import files for NetBox"},
      {"switches", emit_switches, "settings for switches, subnet managers and adapters"},
      {"ibsim", emit_ibsim, "the compute network, for the InfiniBand simulator"},
      {"terraform", emit_terraform, "builds the cluster on OCI, with Slurm and monitoring"},
      {"hosts", emit_hosts, "sets up running machines, with Slurm and monitoring"},
      {"slurm", emit_slurm, "Slurm's configuration, the acceptance job and the training job"},
      {"kubernetes", emit_kubernetes, "the training job, for Kubernetes in place of Slurm"},
      {"monitoring", emit_monitoring, "Prometheus, its alerts, and a dashboard"},
  });
  return kTargets;
}

}  // namespace railyard
