// The routes that take a saved design.
#include <algorithm>
#include <functional>
#include <stdexcept>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/quantities.h"
#include "design/design_file.h"
#include "emit/overview.h"
#include "report/page.h"
#include "report/views.h"
#include "server/api.h"
#include "server/zip.h"
#include "sim/design_replay.h"

namespace railyard {
namespace {

// Each is a few seconds of work, and under a gigabyte.
constexpr int kMostDrawnNodes = 36'000;
constexpr int kMostArchivedNodes = 4'500;
constexpr double kMostReplayedPasses = 1.1e6;
// Three tiers in two planes have about 70 for each node.
constexpr double kMostPartsPerNode = 100;

using DesignAnswer = std::function<Reply(const Design&, const Findings& saved_with)>;

// Reading a design walks its cables and drawing it places its devices, so the counts that it states
// are looked at first.
struct StatedSize {
  double nodes = 0;
  double parts = 0;  // cables, switches, servers and storage units
};

const Value& part_of(const Value& map, std::string_view key) {
  static const Value absent;
  const Value* part = map.find(key);
  return part ? *part : absent;
}

double count_in(const Value& map, std::string_view key) {
  return std::max(0.0, parse_number(part_of(map, key).text()).value_or(0));
}

// A list reads from a single value too.
double sum_over(const Value& list, std::string_view key) {
  double sum = count_in(list, key);
  for (const Value& item : list.items()) sum += count_in(item, key);
  return sum;
}

StatedSize stated_size(const Value& design) {
  const Value& hosts = part_of(design, "hosts");
  StatedSize size{.parts = count_in(hosts, "management_servers") +
                           count_in(hosts, "storage_units") +
                           sum_over(part_of(part_of(design, "storage"), "tiers"), "units")};
  for (const Value::Entry& network : part_of(design, "networks").entries()) {
    const Value& tiers = part_of(network.value, "tiers");
    size.nodes = std::max(size.nodes, count_in(network.value, "nodes"));
    size.parts += sum_over(tiers, "cables") + sum_over(tiers, "switches") +
                  count_in(network.value, "extra_links");
  }
  return size;
}

Reply with_design(const Request& request, int most_nodes, const DesignAnswer& answer) {
  Result<Value> document = body_of(request).and_then(parse_json);
  if (!document) return bad_input(document.error());
  const auto [nodes, parts] = stated_size(*document);
  if (nodes > most_nodes) return too_much_work("cluster.nodes", "nodes", nodes, most_nodes);
  if (const double most = kMostPartsPerNode * most_nodes; parts > most) {
    return too_much_work("networks", "cables and devices", parts, most);
  }
  const Findings saved_with = saved_warnings(*document);
  const Result<Design> design = design_from_value(std::move(*document));
  return design ? answer(*design, saved_with) : bad_input(design.error());
}

void check(const Stop& stop) {
  if (stop) throw std::runtime_error("stopped");
}

Reply simulate_step(const Design& design, const Request& request, const Stop& stop) {
  if (!design.work) return json_reply(Value::map(), {no_job()}, Status::kUnprocessable);
  const auto passes = static_cast<double>(passes_in_step(design.work->job, design.work->layout));
  if (passes > kMostReplayedPasses) {
    return too_much_work("layout", "forward and backward passes", passes, kMostReplayedPasses);
  }
  StepWhatIf what_if{.progress = [&](double /*share*/) { check(stop); }};
  for (const auto& [key, part] : request.query) what_if.scenario.faults.named.push_back({part});
  const Result<StepStudy> study = study_step(design, *design.work, what_if);
  if (!study && study.error().front().code != kPartitioned) return bad_input(study.error());
  Value json = study ? study_to_value(*study) : Value::map({{"partitioned", true}});
  json.set("kind", "simulate-step");
  return study ? json_reply(json) : json_reply(json, study.error(), Status::kUnprocessable);
}

}  // namespace

Reply post_views(const Request& request, const Stop& /*stop*/) {
  return with_design(request, kMostDrawnNodes, [](const Design& design, const Findings&) {
    const Result<Value> views = views_of(design);
    return views ? json_reply(Value::map({{"kind", "views"}, {"views", *views}}))
                 : bad_input(views.error());
  });
}

Reply post_report(const Request& request, const Stop& /*stop*/) {
  return with_design(request, kMostDrawnNodes,
                     [](const Design& design, const Findings& saved_with) {
                       Result<std::string> page = report_page(design, saved_with);
                       if (!page) return bad_input(page.error());
                       return Reply{Status::kOk,
                                    "text/html; charset=utf-8",
                                    std::move(*page),
                                    {{"Content-Disposition", "attachment; filename=report.html"}}};
                     });
}

Reply post_archive(const Request& request, const Stop& stop) {
  return with_design(request, kMostArchivedNodes, [&](const Design& design, const Findings&) {
    std::vector<EmittedFile> files{{"design.json", request.body}};
    std::vector<std::string> applied;
    for (const Target& target : all_targets()) {
      check(stop);
      Emission emission = target.emit(design);
      if (!emission && emission.error().front().code == kNotApplicable) continue;
      if (!emission) return bad_input(emission.error());
      applied.emplace_back(target.name);
      for (EmittedFile& file : *emission) {
        file.path = fmt::format("{}/{}", target.name, file.path);
        files.push_back(std::move(file));
      }
    }
    files.push_back(overview(design, applied));
    return Reply{Status::kOk,
                 "application/zip",
                 zip_archive(files),
                 {{"Content-Disposition", "attachment; filename=deploy.zip"}}};
  });
}

Reply post_simulate_step(const Request& request, const Stop& stop) {
  return with_design(request, kMostDrawnNodes, [&](const Design& design, const Findings&) {
    return simulate_step(design, request, stop);
  });
}

}  // namespace railyard
