// The objects around the Job, and the folder's README.
#include <fmt/core.h>

#include "base/document/yaml_writer.h"
#include "base/format.h"
#include "base/text.h"
#include "design/design.h"
#include "design/metric_names.h"
#include "emit/markdown.h"
#include "emit/targets/kubernetes/checkpoint_pods.h"
#include "emit/targets/kubernetes/daemon_set.h"
#include "emit/targets/kubernetes/job.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

constexpr int kDnsPort = 53;

Value name_space(const KubernetesJob& job) {
  // The lower levels forbid host folders and IPC_LOCK.
  const Value labels = Value::map({{"pod-security.kubernetes.io/enforce", "privileged"}});
  return Value::map({{"apiVersion", "v1"},
                     {"kind", "Namespace"},
                     {"metadata", Value::map({{"name", job.name_space}, {"labels", labels}})}});
}

// It counts the spares, since a pod on a dead node keeps its share while another replaces it.
Value quota(const Design& design, const KubernetesJob& job) {
  const size_t gpus = job.deployment.nodes.size() * design.resolved.equipment.shape().gpus;
  const Value hard = Value::map({{"requests." + job.site.gpu_resource, gpus},
                                 {"services.loadbalancers", 0},
                                 {"services.nodeports", 0}});
  return job.manifest("v1", "ResourceQuota", Value::map({{"hard", hard}}));
}

Value network_policy(const KubernetesJob& job) {
  const Value neighbours = Value::list({Value::map({{"podSelector", Value::map()}})});
  const Value dns = Value::list({Value::map({{"protocol", "UDP"}, {"port", kDnsPort}}),
                                 Value::map({{"protocol", "TCP"}, {"port", kDnsPort}})});
  const Value egress =
      Value::list({Value::map({{"to", neighbours}}), Value::map({{"ports", dns}})});
  return job.manifest("networking.k8s.io/v1", "NetworkPolicy",
                      Value::map({{"podSelector", Value::map()},
                                  {"policyTypes", Value::list({"Ingress", "Egress"})},
                                  {"ingress", Value::list({Value::map({{"from", neighbours}})})},
                                  {"egress", egress}}));
}

// Gives each pod a name in DNS, from the moment that it has an address.
Value service(const KubernetesJob& job) {
  const Value port = Value::map({{"name", "rendezvous"}, {"port", kRendezvousPort}});
  return job.manifest("v1", "Service",
                      Value::map({{"clusterIP", "None"},
                                  {"publishNotReadyAddresses", true},
                                  {"selector", Value::map({{kJobLabel, job.deployment.name}})},
                                  {"ports", Value::list({port})}}));
}

// For NVIDIA's DRA driver, which starts IMEX among the nodes that the pods land on.
Value compute_domain(const KubernetesJob& job) {
  const Value claim = Value::map({{"name", job.deployment.name}});
  return job.manifest("resource.nvidia.com/v1beta1", "ComputeDomain",
                      Value::map({{"numNodes", job.pods},
                                  {"channel", Value::map({{"resourceClaimTemplate", claim}})}}));
}

// The job's files stay files that can be read and edited, and kustomize makes the ConfigMap.
Value kustomization(const KubernetesJob& job, const std::vector<EmittedFile>& manifests) {
  Value paths = Value::list();
  for (const EmittedFile& manifest : manifests) paths.push(manifest.path);
  Value all = Value::map({{"apiVersion", "kustomize.config.k8s.io/v1beta1"},
                          {"kind", "Kustomization"},
                          {"resources", paths}});
  if (job.launch.files.empty()) return all;
  Value files = Value::list();
  for (const EmittedFile& file : job.launch.files) files.push(file.path);
  const Value generator =
      Value::map({{"name", job.deployment.name}, {"namespace", job.name_space}, {"files", files}});
  all.set("configMapGenerator", Value::list({generator}));
  return all;
}

std::vector<std::string> needs(const Design& design, const KubernetesJob& job) {
  const KubernetesSite& site = job.site;
  std::vector<std::string> items{fmt::format("A device plugin for `{}`.", site.gpu_resource)};
  if (!site.rdma_resource.empty()) {
    items.push_back(fmt::format(
        "One for `{}`. If `kubectl describe node` gives the adapters another name, change it in "
        "`job.yaml`: the server accepts any name, and the pods would wait for ever.",
        site.rdma_resource));
  }
  if (job.domain_pods > 0) items.emplace_back("NVIDIA's DRA driver, for NVLink between nodes.");
  if (design.spec.deploy.image.empty()) {
    items.emplace_back(
        "**An image** with PyTorch and the framework. `job.yaml` has a placeholder: set "
        "`deploy.image`.");
  }
  for (const HostFolder& folder : job.folders) {
    if (folder.must_exist) {
      items.push_back(fmt::format("The folder {} on every node.", markdown_text(folder.path)));
    }
  }
  if (!site.caveat.empty()) items.push_back(site.caveat);
  return items;
}

std::vector<std::string> notes(const Design& design, const KubernetesJob& job) {
  std::vector<std::string> items = job.launch.notes;
  const Deployment& deployment = job.deployment;
  for (const std::string& path :
       {deployment.data_path, deployment.tokenizer, deployment.checkpoint_path}) {
    if (!design.work || job.mounts(path)) continue;
    items.push_back(fmt::format(
        "**Not mounted:** {} is in no folder of the host's, so it must be in the image, and what "
        "is written there is lost.",
        markdown_text(path)));
  }
  items.emplace_back(
      job.site.host_network
          ? "The pods use the host's network, which **the NetworkPolicy does not cover**. The "
            "nodes' own firewall or security group must keep others out."
          : "The NetworkPolicy lets the pods reach each other and DNS, and nothing else. Add a "
            "rule for an object store or an experiment tracker. RDMA passes it by.");
  if (job.pods > 1) {
    items.emplace_back(
        "The default scheduler packs the pods close together, but starts them one by one and in "
        "no order of rank, so ranks that the design puts side by side may be far apart. Kueue's "
        "topology-aware scheduling does both: add the label `kueue.x-k8s.io/queue-name` to the "
        "Job.");
  }
  return items;
}

std::string bullets(const std::vector<std::string>& items) {
  return "- " + join(items, "\n- ") + "\n";
}

std::string readme(const Design& design, const KubernetesJob& job, bool labels_nodes) {
  const std::string& name = job.deployment.name;
  const std::string kubectl = "kubectl -n " + job.name_space;
  std::string text = fmt::format(
      "# {} on Kubernetes\n\nAn Indexed Job of {} with {} each.\n\n## The cluster needs\n\n{}\n"
      "## Commands\n\n```\n",
      name, counted(job.pods, "pod"), counted(job.gpus_per_pod, "GPU"),
      bullets(needs(design, job)));
  if (labels_nodes) text += "xargs -L1 kubectl label --overwrite nodes <node-labels.txt\n";
  text += fmt::format(
      "kubectl apply -f namespace.yaml\n"
      "kubectl apply -k . --dry-run=server\n"
      "kubectl apply -k .\n"
      "{0} get pods -o wide\n"
      "{0} logs -f -l batch.kubernetes.io/job-completion-index={2}\n```\n\n"
      "A Job cannot be changed, so run `{0} delete job {1}` before applying another.\n\n"
      "## The agent\n\nThe job does not need it. It watches each GPU node for idleness, hangs and "
      "faults, and serves\nmetrics on the node's port {4}. Build an image that has railyard (and "
      "for AMD, `amd-smi`), from\na package that was built on the image's release:\n\n"
      "```dockerfile\nFROM debian:12\nCOPY railyard.deb /tmp/\n"
      "RUN apt-get update && apt-get install -y /tmp/railyard.deb rclone\n```\n\n"
      "Name it in `agent/daemon-set.yaml`, and add `runtimeClassName` if the GPUs' runtime is not "
      "the\ndefault. Then run `kubectl apply -k agent --server-side`.\n\n"
      "## Notes\n\n{3}\n",
      kubectl, name, job.pods - 1, bullets(notes(design, job)), kAgentPort);
  return text + checkpoint_steps(design, job) +
         "railyard's tests give manifests like these to a real API server, Job controller and "
         "scheduler with made-up nodes, and run the pods' command on CPUs. They have never met a "
         "kubelet, a GPU, a device plugin or a network plugin.\n";
}

}  // namespace

Emission emit_kubernetes(const Design& design) {
  const KubernetesJob job = kubernetes_job(design);
  std::vector<EmittedFile> files{{"namespace.yaml", write_yaml(name_space(job))},
                                 {"quota.yaml", write_yaml(quota(design, job))},
                                 {"network-policy.yaml", write_yaml(network_policy(job))},
                                 {"service.yaml", write_yaml(service(job))}};
  if (job.domain_pods > 0)
    files.push_back({"compute-domain.yaml", write_yaml(compute_domain(job))});
  files.push_back({"job.yaml", write_yaml(job_manifest(design, job))});
  files.push_back({"kustomization.yaml", write_yaml(kustomization(job, files))});
  files.insert(files.end(), job.launch.files.begin(), job.launch.files.end());
  for (EmittedFile& file : agent_files(design, job)) files.push_back(std::move(file));
  for (EmittedFile& file : checkpoint_component(design, job)) files.push_back(std::move(file));
  const std::string labels = node_labels(design);
  if (!labels.empty()) files.push_back({"node-labels.txt", labels});
  files.push_back({"README.md", readme(design, job, !labels.empty())});
  return files;
}

}  // namespace railyard
