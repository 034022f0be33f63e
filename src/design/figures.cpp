#include "design/figures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/json.h"
#include "base/format.h"
#include "base/invariant.h"

namespace railyard {
namespace {

// Two ways to one figure, such as `6 weeks` and `42 days`, can differ in its last digit.
constexpr double kSameNumber = 1e-12;

std::string whole(double count) { return format_integer(std::llround(count)); }
std::string dollars(double usd) { return format_usd(usd * kUsd); }
std::string seconds(double count) { return format_duration(count * kSecond); }
std::string days(double count) { return format_duration(count * kDay); }
std::string kilowatts(double kw) { return format_power(kw * kKilowatt); }
std::string kilowatt_hours(double kwh) { return format_energy(kwh * kKilowattHour); }
std::string gigabits(double gbps) { return format_link_rate(gbps * kGbps); }
std::string gibibytes(double gib) { return format_gib(gib * kGiB); }
std::string bytes(double count) { return format_bytes(count * kByte); }
std::string to_one(double ratio) { return format_number(ratio) + ":1"; }
// Rounding must not promise a deadline.
std::string chance(double probability) {
  return probability > 0.99 ? "over 99%" : format_percent(probability);
}

using D = const Design&;
using W = const PlannedWork&;

template <auto Of>
Value of_work(D design) {
  return design.work ? Value(Of(*design.work)) : Value();
}

template <auto Of>
Value of_run(D design) {
  return design.work || design.mix ? Value(Of(design)) : Value();
}

template <auto Of>
Value of_owned(D design) {
  return design.resolved.equipment.owned() ? Value(Of(design)) : Value();
}

Value degrees_of(W work) {
  const Layout& layout = work.layout;
  std::string text;
  for (const auto& [name, degree] :
       {std::pair("tp", layout.tp), {"pp", layout.pp}, {"cp", layout.cp}, {"ep", layout.ep}}) {
    if (degree > 1) text += fmt::format("{}{} ", name, degree);
  }
  return fmt::format("{}dp{}", text, layout.dp);
}

Value file_system_of(D design) {
  for (const StorageTier& tier : design.storage.tiers) {
    if (tier.kind != StorageKind::kLocalNvme && tier.kind != StorageKind::kObjectStore) {
      return tier.provided.capacity / kByte;
    }
  }
  return {};
}

Value deadline_probability_of(D design) {
  if (design.mix) return design.mix->queue.probability;
  return design.spec.goal.deadline ? Value(design.work->run.deadline_probability) : Value();
}

Value cost_of_tokens(D design) {
  if (design.mix || design.work->job.measured) return {};
  return design.cost.total / kUsd / (design.work->tokens / 1e9);
}

constexpr auto kFigures = std::to_array<Figure>({
    {"model", "Model", nullptr, of_work<[](W w) { return w.job.model.name; }>},
    {"tokens", "Tokens", format_count, of_work<[](W w) { return w.tokens; }>},
    {"gpu", "GPU", nullptr, [](D d) { return Value(d.cluster.gpu); }},
    {"hosting", "From", nullptr, [](D d) { return Value(d.cluster.hosting); }},
    {"node", "Node", nullptr, [](D d) { return Value(d.cluster.offer + d.cluster.node); }},
    {"pricing", "Rate", nullptr, [](D d) { return Value(d.cluster.pricing); }},
    {"gpus", "GPUs", whole, [](D d) { return Value(d.cluster.gpus); }},
    {"nodes", "Nodes", whole, [](D d) { return Value(d.cluster.nodes); }},
    {"spare_nodes", "Spares", whole, [](D d) { return Value(d.cluster.spare_nodes); }},
    {"layout", "Layout", nullptr, of_work<degrees_of>},
    {"step_time_s", "Step", seconds, of_work<[](W w) { return w.step.time / kSecond; }>},
    {"mfu", "MFU", format_percent, of_work<[](W w) { return w.step.mfu; }>},
    {"memory_gib", "Memory", gibibytes, of_work<[](W w) { return w.step.memory.device / kGiB; }>},
    {"days_p50", "Finish", days, of_work<[](W w) { return w.run.p50 / kDay; }>},
    {"days_p90", "Finish, 9 in 10", days, of_work<[](W w) { return w.run.p90 / kDay; }>},
    {"deadline_probability", "In time", chance, of_run<deadline_probability_of>},
    {"goodput", "Goodput", format_percent, of_work<[](W w) { return w.run.goodput; }>},
    {"network", "Network", nullptr, [](D d) { return Value(name_of(d.networks.compute.kind)); }},
    {"gbps_per_node", "A node's links", gigabits,
     [](D d) {
       const Ports& ports = d.networks.compute.node_ports;
       return Value(ports.count * ports.rate / kGbps);
     }},
    {"oversubscription", "Oversubscription", to_one,
     of_owned<[](D d) { return d.networks.compute.oversubscription; }>},
    {"switches", "Fabric switches", whole,
     of_owned<[](D d) { return d.networks.compute.switches(); }>},
    {"cables", "Fabric cables", whole, of_owned<[](D d) { return d.networks.compute.cables(); }>},
    {"file_system_bytes", "File system", bytes, file_system_of},
    {"racks", "Racks", whole,
     [](D d) { return d.facility.racks ? Value(d.facility.racks->total()) : Value(); }},
    {"it_kw", "IT power", kilowatts, [](D d) { return Value(d.facility.it.total() / kKilowatt); }},
    {"total_kw", "Site power", kilowatts,
     [](D d) { return Value(d.facility.total_power() / kKilowatt); }},
    {"run_kwh", "Energy of the run", kilowatt_hours,
     of_run<[](D d) { return d.facility.energy / kKilowattHour; }>},
    {"run_usd", "Cost of the run", dollars, of_run<[](D d) { return d.cost.total / kUsd; }>},
    {"usd_per_billion_tokens", "A billion tokens", dollars, of_run<cost_of_tokens>},
    {"month_usd", "A month in use", dollars,
     [](D d) { return Value(d.cost.total / kUsd * (kMonth / d.cost.period)); }},
    {"usd_per_gpu_hour", "A GPU-hour", dollars,
     [](D d) { return Value(d.cost.per_gpu * kHour / kUsd); }},
    {"commitment_usd", "Cheque", dollars, [](D d) { return Value(d.cost.commitment / kUsd); }},
    {"price_grade", "Price's grade", nullptr, [](D d) { return Value(name_of(d.cost.grade)); }},
});

Value part_of(const Value& map, const std::string& key) {
  const Value* part = map.find(key);
  return part ? *part : Value();
}

void compare_leaves(const Value& from, const Value& to, const std::string& key,
                    std::vector<Difference>& found) {
  if (!from.is_number() || !to.is_number()) {
    if (write_json(from) != write_json(to)) found.push_back({key, from, to});
    return;
  }
  const double change = to.number() - from.number();
  if (std::abs(change) <= kSameNumber * std::abs(from.number())) return;
  found.push_back({key, from, to, change});
  if (from.number() != 0) found.back().ratio = to.number() / from.number();
}

void compare(const Value& from, const Value& to, const std::string& path,
             std::vector<Difference>& found) {
  const auto opens = [](const Value& value) { return value.is_map() || value.is_null(); };
  if (!opens(from) || !opens(to)) return compare_leaves(from, to, path, found);
  const std::string prefix = path.empty() ? "" : path + '.';
  for (const Value::Entry& entry : from.entries()) {
    compare(entry.value, part_of(to, entry.key), prefix + entry.key, found);
  }
  for (const Value::Entry& entry : to.entries()) {
    if (from.find(entry.key) == nullptr) compare({}, entry.value, prefix + entry.key, found);
  }
}

}  // namespace

std::string Figure::in_words(const Value& value) const {
  return value.is_number() && format != nullptr ? format(value.number()) : value.text();
}

std::span<const Figure> all_figures() { return kFigures; }

const Figure& figure(std::string_view key) {
  const auto* found = std::ranges::find(kFigures, key, &Figure::key);
  invariant(found != kFigures.end(), "a figure is asked for by its key");
  return *found;
}

Value figures_of(const Design& design) {
  Value figures = Value::map();
  for (const Figure& each : kFigures) figures.add({std::string(each.key), each.of(design)});
  return figures;
}

std::vector<Difference> differences(const Value& from, const Value& to) {
  std::vector<Difference> found;
  compare(from, to, "", found);
  return found;
}

bool do_the_same_work(const Design& a, const Design& b) {
  if (a.mix || b.mix) {
    return a.spec.goal.horizon == b.spec.goal.horizon &&
           differences(to_value(a.spec.jobs), to_value(b.spec.jobs)).empty();
  }
  if (!a.work || !b.work) return !a.work && !b.work;
  return a.work->tokens == b.work->tokens &&
         differences(to_value(a.work->job.model), to_value(b.work->job.model)).empty();
}

void describe(Fields& f, Difference& difference) {
  f.field("key", difference.key);
  f.field("from", difference.from);
  f.field("to", difference.to);
  f.field("change", difference.change);
  f.field("ratio", difference.ratio);
}

}  // namespace railyard
