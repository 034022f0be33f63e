#include "sim/step/step_replay.h"

#include "base/arithmetic.h"
#include "sim/random.h"

namespace railyard {
namespace {

constexpr size_t kHottestShown = 8;
constexpr Bytes kEndless = 1e30 * kByte;

// Traffic that is not the job's. Its far ends are not in the fabric, so they get links of their
// own.
class Bystanders {
 public:
  Bystanders(Router& router, uint64_t seed)
      : capacities(router.capacities()), router_(&router), random_(seed, 2) {}

  // Other hosts on the same leaves, each of which sends at line rate to a random leaf.
  void add_other_job(double load, BytesPerSecond port_rate) {
    for (int port = 0; load > 0 && port < router_->graph().ports(); ++port) {
      if (random_.uniform() > load) continue;
      std::vector<LinkUse> path = to_anywhere(port);
      if (path.size() <= 2) continue;
      path[0].link = add_link(port_rate);
      path.erase(path.begin() + 1);
      flows.push_back({kEndless, std::move(path)});
    }
  }

  // Each node writes its share through one port, to storage that is spread over the leaves.
  void add_checkpoint(BytesPerSecond rate, const std::vector<int>& hosts) {
    if (rate == BytesPerSecond()) return;
    const int ports = router_->graph().ports_per_host;
    for (const int host : hosts) {
      std::vector<LinkUse> path = to_anywhere(host * ports + host % ports);
      if (path.empty()) continue;
      path[1].link = add_link(rate / static_cast<double>(hosts.size()));
      flows.push_back({kEndless, std::move(path)});
    }
  }

  std::vector<BytesPerSecond> capacities;
  std::vector<BackgroundFlow> flows;

 private:
  // On the same rail. The first two links are those of the two hosts.
  std::vector<LinkUse> to_anywhere(int port) {
    const SwitchGraph& graph = router_->graph();
    const int far = random_.below(graph.hosts) * graph.ports_per_host + port % graph.ports_per_host;
    std::vector<LinkUse> path;
    router_->route(port, far, 1, random_.bits(), path);
    return path;
  }

  int add_link(BytesPerSecond rate) {
    capacities.push_back(rate);
    return static_cast<int>(capacities.size()) - 1;
  }

  Router* router_;
  Random random_;
};

}  // namespace

Result<StepReplay> replay_step(const StepSubject& subject, const StepWhatIf& what_if) {
  const auto& [job, layout, platform, networks, calibration] = subject;
  const NetworkProfile& network = platform.network;
  if (const auto passes = static_cast<double>(passes_in_step(job, layout)); passes > kMostPasses) {
    return fail(
        too_large("passes", passes, kMostPasses, "simulate a smaller batch or fewer chunks"));
  }
  Result<Router> router = router_for(networks, network, what_if.scenario);
  if (!router) return fail(router.error());
  const int nodes = ceil_div(layout.gpus(), network.gpus_per_node);
  const std::vector<int> hosts = place_nodes(nodes, network, what_if.scenario);
  GpuPaths paths(*router, network, hosts, what_if.scenario.pxn);

  StepGraphOptions options{.gpu_speeds = what_if.gpu_speeds};
  for (const auto& [rank, speed] : what_if.gpu_speeds) {
    options.traced_lanes.push_back(rank % (layout.gpus() / layout.pp) / lane_width(layout));
  }
  const StepGraph graph =
      build_step_graph(job, layout, StepCosts(job, platform, calibration, layout), paths, options);
  if (paths.cut()) return fail(*paths.cut());

  Bystanders bystanders(*router, what_if.scenario.seed);
  bystanders.add_other_job(what_if.background_load,
                           network.node_bandwidth / router->graph().ports_per_host);
  bystanders.add_checkpoint(what_if.checkpoint_rate, hosts);
  const TaskTimes times =
      graph.tasks.replay(bystanders.capacities, bystanders.flows, what_if.progress);

  StepReplay replay{
      .time = times.makespan,
      .routing = router->options(),
      .tasks = static_cast<int64_t>(graph.tasks.size()),
      .hottest = hottest_links(*router, times.carried, times.makespan, kHottestShown)};
  for (const Slice& slice : graph.slices) {
    replay.slices.push_back({slice, times.ready[slice.first], times.end[slice.last]});
  }
  return replay;
}

}  // namespace railyard
