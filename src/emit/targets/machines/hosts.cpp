#include <fmt/core.h>

#include "base/document/value.h"
#include "base/document/yaml_writer.h"
#include "base/format.h"
#include "design/deployment.h"
#include "design/design.h"
#include "emit/nodes.h"
#include "emit/static_files.h"
#include "emit/targets/machines/node_files.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

Value group_of(const std::vector<std::string>& names) {
  Value hosts = Value::map();
  for (const std::string& name : names) hosts.add({name, Value::map()});
  return Value::map({{"hosts", std::move(hosts)}});
}

std::string inventory(const Design& design, const Deployment& deployment) {
  const Value variables = Value::map({{"railyard_home", "/opt/railyard"},
                                      {"railyard_package", "railyard.deb"},
                                      {"railyard_shared_source", design.spec.deploy.shared_source},
                                      {"railyard_scratch_drives", Value::list()}});
  const Value groups = Value::map({{"slurm_controller", group_of({deployment.controller})},
                                   {"gpu_nodes", group_of(deployment.nodes)}});
  const Value all = Value::map({{"vars", variables}, {"children", groups}});
  return "---\n" + write_yaml(Value::map({{"all", all}}), {.brace_tag = "unsafe"});
}

std::string about(const Design& design, const Deployment& deployment) {
  std::string text =
      fmt::format("\n## This design\n\n- {} and the controller `{}`.\n- The baseline: {}.\n",
                  counted(std::ssize(deployment.nodes), "GPU node"), deployment.controller,
                  baseline_in_words(design));
  if (design.spec.deploy.shared_source.empty() && deployment.nodes.size() > 1) {
    text +=
        "- **The spec has no `deploy.shared_source`.** Set `railyard_shared_source`, or mount the\n"
        "  shared file system yourself. Otherwise the playbook stops.\n";
  }
  if (nodes_per_rack(design) > 1) {
    text += "- Each line of `node/racks.txt` must name the nodes of one NVLink domain.\n";
  }
  return text;
}

}  // namespace

Emission emit_hosts(const Design& design) {
  if (is_rented_from_oci(design)) {
    return not_applicable("on OCI, cloud-init sets up the hosts", "use `railyard emit terraform`");
  }
  const Deployment deployment = deployment_of(design);
  Emission files = node_files(design, deployment);
  if (!files) return files;
  for (EmittedFile& file : static_files("hosts")) {
    if (file.path == "README.md") file.content += about(design, deployment);
    files->push_back(std::move(file));
  }
  files->push_back({"inventory.yaml", inventory(design, deployment)});
  return files;
}

}  // namespace railyard
