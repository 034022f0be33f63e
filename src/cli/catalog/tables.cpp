#include "cli/catalog/tables.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "catalog/model/parameters.h"

namespace railyard {
namespace {

using Row = std::vector<std::string>;

template <typename T, typename Format>
std::string or_dash(const std::optional<T>& figure, Format format) {
  return figure ? format(*figure) : "-";
}

std::string tflops(FlopsPerSecond rate) { return format_number(rate / kTflops); }
std::string metres(double length) { return format_number(length) + " m"; }

std::string ports_text(const Ports& ports) {
  return ports.count == 0 ? "-" : fmt::format("{}×{:g}G", ports.count, ports.rate / kGbps);
}

template <NamedEnum Enum>
std::string word(Enum value) {
  return std::string(name_of(value));
}

// "secondary, 2026-10-04"
std::string standing(const Provenance& provenance) {
  return word(provenance.grade) + (provenance.date.empty() ? "" : ", " + provenance.date);
}

// Nearly every rent is `secondary`, and the table has no room to repeat that.
std::string date_or_grade(const Provenance& provenance) {
  const bool usual = provenance.grade == Grade::kSecondary && !provenance.date.empty();
  return usual ? provenance.date : word(provenance.grade);
}

// A table of parts, to which this adds the id before and the price after each `cells(part)`.
template <typename Part, typename Cells>
std::string priced_table(const Shelf<Part>& parts, std::string_view alignments, Row headings,
                         Cells cells) {
  TextTable table(fmt::format("l{}rl", alignments));
  const auto add = [&](std::string id, Row row, std::string price, std::string grade) {
    row.insert(row.begin(), std::move(id));
    row.push_back(std::move(price));
    row.push_back(std::move(grade));
    table.add(std::move(row));
  };
  add("Id", std::move(headings), "Price", "Price grade");
  for (const Part& part : parts) {
    add(part.id, cells(part), part.price ? format_usd(*part.price) : "unpriced",
        part.price ? standing(price_provenance(part)) : "");
  }
  return table.render();
}

std::string storage_price(const StorageProduct& product) {
  if (product.rent_per_tb_month) return format_usd(*product.rent_per_tb_month) + "/TB-month";
  return product.price ? format_usd(*product.price) : "unpriced";
}

std::string network_text(const Offer& offer) {
  if (offer.network == NetworkKind::kNone) return "none";
  return fmt::format("{} {}", ports_text(offer.shape.compute), name_of(offer.network));
}

std::vector<std::pair<std::string, Rate>> dearest_first(const Offer& offer) {
  std::vector<std::pair<std::string, Rate>> rates(offer.rates.begin(), offer.rates.end());
  std::ranges::sort(
      rates, {}, [](const auto& named) { return std::pair(-named.second.per_gpu, named.first); });
  return rates;
}

std::string parallelism_text(const LaunchableLayouts& launches) {
  return fmt::format("dp{}{}{}{}", launches.tensor ? " tp" : "", launches.pipeline ? " pp" : "",
                     launches.context ? " cp" : "", launches.expert ? " ep" : "");
}

}  // namespace

std::string table_of(const Shelf<Gpu>& gpus) {
  TextTable table("lrrrrrrrl");
  table.add(
      {"Id", "BF16", "Measured", "FP8", "Memory", "Memory rate", "Scale-up", "Power", "Grade"});
  for (const Gpu& gpu : gpus) {
    table.add({gpu.id, tflops(gpu.bf16_peak), or_dash(gpu.bf16_measured, tflops),
               or_dash(gpu.fp8_peak, tflops), format_gib(gpu.memory),
               format_throughput(gpu.memory_bandwidth), format_throughput(gpu.scale_up_bandwidth),
               format_power(gpu.power), word(provenance_of(gpu, "bf16_peak_tflops").grade)});
  }
  return table.render() + "  BF16 and FP8 are dense TFLOPS; the grade is that of the BF16 peak.\n";
}

std::string table_of(const Shelf<Node>& nodes) {
  return priced_table(nodes, "lrrrrl", {"GPUs", "Domain", "Network", "Power", "U", "Cooling"},
                      [](const Node& node) -> Row {
                        const NodeShape& shape = node.shape;
                        return {fmt::format("{} {}", shape.gpus, shape.gpu),
                                format_integer(shape.scale_up_domain),
                                ports_text(shape.compute),
                                format_power(shape.power),
                                format_integer(node.rack_units),
                                word(node.cooling)};
                      });
}

std::string table_of(const Shelf<Switch>& switches) {
  return priced_table(switches, "lrrr", {"Kind", "Ports", "Power", "U"},
                      [](const Switch& device) -> Row {
                        return {word(device.kind), ports_text(device.ports),
                                format_power(device.power), format_integer(device.rack_units)};
                      });
}

std::string table_of(const Shelf<Adapter>& adapters) {
  return priced_table(
      adapters, "rrr", {"Ports", "Host link", "Power"}, [](const Adapter& adapter) -> Row {
        return {ports_text(adapter.ports), format_throughput(adapter.host_bandwidth),
                format_power(adapter.power)};
      });
}

std::string table_of(const Shelf<Cable>& cables) {
  return priced_table(cables, "lrr", {"Medium", "Up to", "Reach"}, [](const Cable& cable) -> Row {
    return {word(cable.medium), format_link_rate(cable.max_rate), metres(cable.reach_m)};
  });
}

std::string table_of(const Shelf<Optic>& optics) {
  return priced_table(optics, "lrrr", {"Medium", "Ports", "Reach", "Power"},
                      [](const Optic& optic) -> Row {
                        return {word(optic.medium), ports_text(optic.ports), metres(optic.reach_m),
                                format_power(optic.power)};
                      });
}

std::string table_of(const Shelf<StorageProduct>& products) {
  TextTable table("llrrrrl");
  table.add({"Id", "Kind", "Unit", "Read", "Write", "Price", "Price grade"});
  for (const StorageProduct& product : products) {
    const bool priced = product.price || product.rent_per_tb_month;
    table.add({product.id, word(product.kind),
               product.elastic ? "any" : format_bytes(product.capacity),
               format_throughput(product.read), format_throughput(product.write),
               storage_price(product), priced ? standing(price_provenance(product)) : ""});
  }
  return table.render();
}

std::string table_of(const Shelf<Provider>& providers) {
  TextTable table("lllrl");
  table.add({"Id", "Name", "Object store", "Egress per TB", "Price grade"});
  for (const Provider& provider : providers) {
    const Provenance egress = provenance_of(provider, "egress_usd_per_tb");
    table.add({provider.id, provider.name,
               provider.object_store.empty() ? "-" : provider.object_store,
               or_dash(provider.egress_per_tb, format_usd),
               provider.egress_per_tb ? standing(egress) : ""});
  }
  return table.render();
}

std::string table_of(const Shelf<Offer>& offers) {
  TextTable table("lllllrl");
  table.add({"Id", "Provider", "GPUs", "Network", "Rate", "GPU-hour", "As of"});
  for (const Offer& offer : offers) {
    Row row{offer.id, offer.provider, fmt::format("{} {}", offer.shape.gpus, offer.shape.gpu),
            network_text(offer)};
    const size_t shared_cells = row.size();
    for (const auto& [name, rate] : dearest_first(offer)) {
      row.insert(row.end(), {name, format_usd(rate.per_gpu * kHour),
                             date_or_grade(rate_provenance(offer, name))});
      table.add(std::exchange(row, Row(shared_cells)));
    }
  }
  return table.render() +
         "  List prices, second-hand. Without a network, a job must fit one node or NVLink rack.\n";
}

std::string table_of(const Shelf<FacilityPrices>& facilities) {
  TextTable table("lrlrlr");
  table.add({"Id", "kWh", "Price grade", "kW-month", "Price grade", "Life"});
  for (const FacilityPrices& prices : facilities) {
    table.add({prices.id, fmt::format("${:.4f}", prices.electricity_per_kwh / kUsd),
               standing(provenance_of(prices, "electricity_usd_per_kwh")),
               format_usd(prices.colocation_per_kw_month),
               standing(provenance_of(prices, "colocation_usd_per_kw_month")),
               format_number(prices.life / kYear) + " years"});
  }
  return table.render();
}

std::string table_of(const std::vector<ModelPreset>& models) {
  TextTable table("lrrrrrr");
  table.add({"Id", "Parameters", "Active", "Layers", "Hidden", "Sequence", "Batch"});
  for (const ModelPreset& model : models) {
    table.add({model.id, format_count(total_parameters(model.shape)),
               format_count(active_parameters(model.shape)), format_integer(model.shape.layers),
               format_integer(model.shape.hidden), format_integer(model.sequence_length),
               format_integer(model.global_batch_seqs) + (model.batch_assumed ? "*" : " ")});
  }
  return table.render() + "  The batch is in sequences; * marks one that is assumed.\n";
}

std::string table_of(const std::vector<SoftwareStack>& releases) {
  TextTable table("lrllll");
  table.add({"Id", "Year", "Name", "Parallelism", "ZeRO", "FP8"});
  for (const SoftwareStack& release : releases) {
    Row stages;
    for (const int stage : release.launches.zero) stages.push_back(std::to_string(stage));
    table.add({release.id, std::to_string(release.year), release.name,
               parallelism_text(release.launches), join(stages, " "),
               release.launches.fp8 ? "yes" : "no"});
  }
  return table.render() + "  An id means its newest release; name another as ID@YEAR.\n";
}

}  // namespace railyard
