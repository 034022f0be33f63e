#include "emit/targets/kubernetes/job.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "design/design.h"
#include "emit/nodes.h"
#include "emit/static_files.h"

namespace railyard {
namespace {

constexpr const char* kFilesFolder = "/etc/railyard-job";
constexpr const char* kChannel = "nvlink-channel";
// Of a node's cores and memory; the rest is for the system and its daemons.
constexpr double kRequestedShare = 0.75;
// Pods that restart at different moments may each go round more than once before all meet.
constexpr int kRestartsPerStop = 3;
constexpr int kSpareStops = 5;
// Longer than the ten minutes for which the other ranks wait on one that has died.
constexpr int kRendezvousSeconds = 1800;

Launch check_launch(const Design& design) {
  Launch launch;
  launch.program = design.spec.deploy.program;
  if (!launch.program.empty()) return launch;
  launch.program = {"all_reduce.py"};
  launch.files = static_files("kubernetes/check");
  launch.notes.emplace_back(
      "The design has no model, so the Job runs one all-reduce over every GPU and checks the sum. "
      "`deploy.program` names another program.");
  return launch;
}

void add_folders(const Design& design, KubernetesJob& job) {
  const DeployOptions& options = design.spec.deploy;
  // A pod that made the missing mount point would fill the node's own disk.
  const bool has_file_system = design.storage.tier(StorageKind::kParallelFileSystem) != nullptr;
  job.folders = {{"shared", options.shared_path, has_file_system},
                 {"scratch", options.scratch_path, false}};
  const std::string& saves = job.deployment.checkpoint_path;
  if (saves.starts_with('/') && !job.mounts(saves) &&
      std::ranges::count(split(saves, '/'), "..") == 0) {
    job.folders.push_back({"checkpoints", saves, true});
  }
}

Value arguments(const KubernetesJob& job) {
  const std::string& name = job.deployment.name;
  Value words = Value::list(
      {fmt::format("--nnodes={}", job.pods), fmt::format("--nproc_per_node={}", job.gpus_per_pod),
       "--node_rank=$(JOB_COMPLETION_INDEX)", fmt::format("--master_addr={0}-0.{0}", name),
       fmt::format("--master_port={}", kRendezvousPort),
       fmt::format("--rdzv_conf=timeout={}", kRendezvousSeconds), "--max_restarts=0"});
  // Twice, since torchrun then reads `$$` in the same way, and `$local_rank` as a variable.
  for (const std::string& word : job.launch.program)
    words.push(kubelet_literal(kubelet_literal(word)));
  for (const std::string& word : job.launch.arguments)
    words.push(kubelet_literal(kubelet_literal(word)));
  return words;
}

Value environment(const Design& design, const KubernetesJob& job) {
  Value variables = Value::list();
  for (const Setting& setting : job_environment(design, job.deployment)) {
    // A pod's own network has none of the host's interfaces.
    if (setting.name.ends_with("_SOCKET_IFNAME") && !job.site.host_network) continue;
    variables.push(Value::map({{"name", setting.name}, {"value", kubelet_literal(setting.value)}}));
  }
  return variables;
}

Value resources(const Design& design, const KubernetesJob& job) {
  const KubernetesSite& site = job.site;
  Value limits = Value::map({{site.gpu_resource, job.gpus_per_pod}});
  if (!site.rdma_resource.empty()) limits.set(site.rdma_resource, site.rdma_count);
  const NodeShape& shape = design.resolved.equipment.shape();
  const double share = kRequestedShare * job.gpus_per_pod / shape.gpus;
  Value requests = limits;
  requests.set("cpu", static_cast<int>(share * shape.cores));
  requests.set("memory", fmt::format("{:.0f}Gi", std::floor(share * (shape.ram / kGiB))));
  Value wanted = Value::map({{"requests", requests}, {"limits", limits}});
  if (job.domain_pods > 0) wanted.set("claims", Value::list({Value::map({{"name", kChannel}})}));
  return wanted;
}

struct Volumes {
  Value sources = Value::list();
  Value mounts = Value::list();

  void add(std::string_view name, std::string_view path, std::string_view kind, Value source) {
    sources.push(Value::map({{"name", name}, {kind, std::move(source)}}));
    mounts.push(Value::map({{"name", name}, {"mountPath", path}}));
  }
  void add(const HostFolder& folder) {
    add(folder.volume, folder.path, "hostPath", folder.source());
  }
};

Volumes volumes_of(const KubernetesJob& job) {
  Volumes volumes;
  // NCCL and the data loaders outgrow a container's 64 MB.
  volumes.add("shm", "/dev/shm", "emptyDir", Value::map({{"medium", "Memory"}}));
  for (const HostFolder& folder : job.folders) volumes.add(folder);
  if (job.site.host_devices) volumes.add({"rdma", "/dev/infiniband", true});
  if (!job.launch.files.empty()) {
    volumes.add("files", kFilesFolder, "configMap", Value::map({{"name", job.deployment.name}}));
  }
  return volumes;
}

Value container(const Design& design, const KubernetesJob& job, const Volumes& volumes) {
  const std::string& image = design.spec.deploy.image;
  // RDMA pins the memory that it sends from.
  Value security = Value::map({{"capabilities", Value::map({{"add", Value::list({"IPC_LOCK"})}})}});
  if (job.site.host_devices) security.set("privileged", true);
  const Value port = Value::map({{"name", "rendezvous"}, {"containerPort", kRendezvousPort}});
  // Pyxis writes `registry#image` for Kubernetes's `registry/image`.
  Value trainer =
      Value::map({{"name", "trainer"},
                  {"image", image.empty() ? kPlaceholderImage : replace_all(image, "#", "/")},
                  {"command", Value::list({"torchrun"})},
                  {"args", arguments(job)},
                  {"env", environment(design, job)},
                  {"ports", Value::list({port})},
                  {"resources", resources(design, job)},
                  {"securityContext", security},
                  {"volumeMounts", volumes.mounts}});
  if (!job.launch.files.empty()) trainer.set("workingDir", kFilesFolder);
  return trainer;
}

// The labels of the places that the pods should share, the closest first.
std::vector<std::string> shared_places(const KubernetesJob& job) {
  std::vector<std::string> labels = job.site.topology_labels;
  if (job.domain_pods > 0) labels.insert(labels.begin(), kNvlinkDomainLabel);
  return labels;
}

Value affinity(const KubernetesJob& job, const Value& labels) {
  const auto term = [&](std::string_view key) {
    return Value::map(
        {{"labelSelector", Value::map({{"matchLabels", labels}})}, {"topologyKey", key}});
  };
  Value preferred = Value::list();
  int weight = 100;
  for (const std::string& label : shared_places(job)) {
    preferred.push(Value::map({{"weight", weight}, {"podAffinityTerm", term(label)}}));
    weight /= 2;
  }
  Value together = Value::map({{"preferredDuringSchedulingIgnoredDuringExecution", preferred}});
  if (job.pods <= job.domain_pods) {
    together.set("requiredDuringSchedulingIgnoredDuringExecution",
                 Value::list({term(kNvlinkDomainLabel)}));
  }
  return Value::map({{"podAffinity", together}});
}

Value pod_template(const Design& design, const KubernetesJob& job) {
  const std::string& name = job.deployment.name;
  const Value labels = Value::map({{kJobLabel, name}});
  const Volumes volumes = volumes_of(job);
  const Value toleration = Value::map(
      {{"key", job.site.gpu_resource}, {"operator", "Exists"}, {"effect", "NoSchedule"}});
  Value metadata = Value::map({{"labels", labels}});
  // A container that restarts in place keeps its node, and so its place in the network.
  Value pod = Value::map({{"restartPolicy", job.restarts > 0 ? "OnFailure" : "Never"},
                          {"subdomain", name},
                          {"automountServiceAccountToken", false},
                          {"enableServiceLinks", false},
                          {"tolerations", Value::list({toleration})}});
  if (job.site.host_network) {
    pod.set("hostNetwork", true);
    pod.set("dnsPolicy", "ClusterFirstWithHostNet");
  }
  if (job.pods > 1) {
    pod.set("affinity", affinity(job, labels));
    metadata.set(
        "annotations",
        Value::map({{"kueue.x-k8s.io/podset-preferred-topology", shared_places(job).front()}}));
  }
  if (job.domain_pods > 0) {
    pod.set("resourceClaims",
            Value::list({Value::map({{"name", kChannel}, {"resourceClaimTemplateName", name}})}));
  }
  pod.set("containers", Value::list({container(design, job, volumes)}));
  pod.set("volumes", volumes.sources);
  return Value::map({{"metadata", metadata}, {"spec", pod}});
}

}  // namespace

Value HostFolder::source() const {
  return Value::map({{"path", path}, {"type", must_exist ? "Directory" : "DirectoryOrCreate"}});
}

std::string kubelet_literal(const std::string& text) { return replace_all(text, "$", "$$"); }

bool KubernetesJob::mounts(std::string_view path) const {
  return std::ranges::any_of(folders, [&](const HostFolder& folder) {
    const std::string inside = folder.path.ends_with('/') ? folder.path : folder.path + '/';
    return (std::string(path) + '/').starts_with(inside);
  });
}

Value KubernetesJob::manifest(std::string_view api_version, std::string_view kind,
                              Value spec) const {
  return Value::map(
      {{"apiVersion", api_version},
       {"kind", kind},
       {"metadata", Value::map({{"name", deployment.name}, {"namespace", name_space}})},
       {"spec", std::move(spec)}});
}

Value gpu_node_selector(const Design& design) {
  const bool amd = is_amd(design.resolved.gpu.generation);
  return Value::map(
      {{amd ? "feature.node.kubernetes.io/amd-gpu" : "nvidia.com/gpu.present", "true"}});
}

KubernetesJob kubernetes_job(const Design& design) {
  const JobSpread spread = job_spread(design);
  KubernetesJob job;
  job.deployment = deployment_of(design);
  // With a prefix, a design named `default` or `kube-system` cannot take over that namespace.
  job.name_space = "train-" + job.deployment.name;
  job.pods = spread.nodes;
  job.gpus_per_pod = spread.gpus_per_node;
  if (job.pods > 1 && nodes_per_rack(design) > 1) job.domain_pods = nodes_per_rack(design);
  job.site = kubernetes_site(design, job.pods);
  job.launch = design.work ? launch_of(design, job.deployment) : check_launch(design);
  if (design.work) {
    constexpr double kMostStops = 10'000;  // keeps `backoffLimit` within 32 bits
    const double stops = std::min(2 * design.work->run.expected_failures, kMostStops);
    job.restarts = kRestartsPerStop * (static_cast<int>(std::ceil(stops)) + kSpareStops);
  }
  add_folders(design, job);
  return job;
}

Value job_manifest(const Design& design, const KubernetesJob& job) {
  // Kubernetes adds up the restarts of all pods.
  const int64_t retries = std::min<int64_t>(int64_t{job.restarts} * job.pods, INT32_MAX);
  return job.manifest("batch/v1", "Job",
                      Value::map({{"completionMode", "Indexed"},
                                  {"completions", job.pods},
                                  {"parallelism", job.pods},
                                  {"backoffLimit", retries},
                                  {"template", pod_template(design, job)}}));
}

}  // namespace railyard
