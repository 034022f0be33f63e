#include "emit/overview.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "design/deployment.h"
#include "design/design.h"
#include "emit/markdown.h"

namespace railyard {
namespace {

using Names = std::vector<std::string>;

bool has(const Names& targets, std::string_view target) {
  return std::ranges::find(targets, target) != targets.end();
}

// Up to machines that run and reach each other. Terraform makes its own.
void add_machines(std::vector<std::string>& steps, const Design& design, const Names& targets) {
  if (has(targets, "terraform")) return;
  const Deployment deployment = deployment_of(design);
  const std::string hosts =
      fmt::format("{} and the controller `{}`", counted(std::ssize(deployment.nodes), "GPU node"),
                  deployment.controller);
  if (!design.resolved.equipment.owned()) {
    steps.push_back(fmt::format(
        "**Start the machines** at your provider: {}, with Ubuntu 24.04 or Debian 12 and a shared "
        "file system. They must resolve the names in `slurm/slurm.conf`. railyard does not do "
        "this.",
        hosts));
    return;
  }
  steps.push_back(fmt::format("**Rack and cable it** by the schedules in `parts/`.{}",
                              has(targets, "netbox") ? " `netbox/` has the same for NetBox." : ""));
  steps.push_back(fmt::format(
      "**Install Ubuntu 24.04 or Debian 12** on {}, with the names and in-band addresses of "
      "`parts/addresses.csv`, and set up the in-band switches and the file system. railyard does "
      "not do this.",
      hosts));
  if (!has(targets, "switches")) return;
  steps.push_back(fmt::format(
      "**Bring up the compute and storage networks** with `switches/`.{}",
      has(targets, "ibsim") ? " With `ibsim/` you can rehearse that before delivery." : ""));
}

// The target that sets up the hosts, if any does.
std::string_view installer(const Names& targets) {
  if (has(targets, "terraform")) return "terraform";
  return has(targets, "hosts") ? "hosts" : "";
}

std::vector<std::string> steps_of(const Design& design, const Names& targets) {
  std::vector<std::string> steps{fmt::format(
      "**Order it.** `parts/` lists what you pay for.{}",
      has(targets, "rfq") ? " `rfq/` is a request for quotation, to send to vendors." : "")};
  add_machines(steps, design, targets);
  if (has(targets, "terraform")) {
    steps.emplace_back(
        "**Build it** with `terraform/`, which creates the network, the storage and the hosts on "
        "OCI, and starts Slurm and Prometheus on them.");
  } else if (has(targets, "hosts")) {
    steps.emplace_back(
        "**Set up the hosts** with `hosts/`, which installs the GPUs' software, Slurm and "
        "Prometheus.");
  } else {
    steps.emplace_back(
        "**Install Slurm and Prometheus** by hand, with `slurm/` and `monitoring/`.");
  }
  steps.emplace_back(
      "**Test it.** Submit `acceptance.sbatch`, and give its results to `railyard verify`.");
  steps.emplace_back("**Train.** Submit `train.sbatch`; `slurm/README.md` says what it needs.");
  return steps;
}

}  // namespace

EmittedFile overview(const Design& design, const std::vector<std::string>& targets) {
  constexpr int kWidth = 96;
  std::string text =
      fmt::format("# Deploying {}\n\nEach folder's README.md has its commands. In order:\n\n",
                  markdown_text(design.spec.name));
  for (int number = 0; const std::string& step : steps_of(design, targets)) {
    text += fmt::format("{}. {}\n", ++number, wrap(step, kWidth, "   "));
  }
  if (const std::string_view own = installer(targets); !own.empty()) {
    const std::string copies = fmt::format(
        "**The hosts get `{0}/slurm/` and `{0}/monitoring/`, so edit those.** The `slurm/` and "
        "`monitoring/` beside this file are the same, for hosts that you set up in another way.",
        own);
    text += '\n' + wrap(copies, kWidth) + '\n';
  }
  text +=
      "\n`kubernetes/` runs the same job on a Kubernetes cluster of yours, in place of Slurm.\n";
  return {"START-HERE.md", std::move(text)};
}

}  // namespace railyard
