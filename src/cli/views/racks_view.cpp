#include "cli/views/racks_view.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"
#include "cluster/physical/placement.h"

namespace railyard {
namespace {

constexpr int kMostRacksListed = 24;
constexpr int kContentsWidth = 44;
constexpr int kMostRowsDrawn = 24;
constexpr int kMostPlacesDrawn = 40;

std::string power_lines(const Facility& facility, const SiteOptions& site) {
  std::vector<std::string> parts;
  for (const auto& [name, power] : {std::pair("nodes", facility.it.nodes),
                                    {"switches and their optics", facility.it.networks},
                                    {"storage", facility.it.storage},
                                    {"management", facility.it.management}}) {
    if (power > Watts{}) parts.push_back(fmt::format("{} {}", name, format_power(power)));
  }
  const YearlyUse& yearly = facility.yearly;
  return labelled("Peak", fmt::format("{} of IT: {}", format_power(facility.it.total()),
                                      join(parts, ", "))) +
         labelled("Utility",
                  fmt::format("{} with cooling, at a PUE of {}{}",
                              format_power(facility.total_power()), format_number(facility.pue),
                              site.power && facility.racks
                                  ? "; the site allows " + format_power(*site.power)
                                  : "")) +
         labelled("A year",
                  fmt::format("{}, {} t of CO2 and {} m³ of water, at {} of the peak all year",
                              format_energy(yearly.energy), format_number(yearly.carbon_tonnes),
                              format_number(yearly.water_m3), format_percent(site.load)));
}

std::string feeds_line(const Racks& racks, const SiteOptions& site) {
  return labelled(
      "Feeds", fmt::format("{} of {} for {} in every rack; {}{}", counted(racks.feeds, "feed"),
                           format_power(site.feed_power), name_of(site.redundancy),
                           counted(racks.pdus, "PDU"),
                           racks.pdus < racks.feeds ? ", and the rest go to power shelves" : ""));
}

std::string cooling_lines(const CoolingPlan& cooling, const SiteOptions& site) {
  std::string lines = labelled(
      "Air", fmt::format("{} CFM through the equipment; {} goes into the hall",
                         format_number(cooling.airflow_cfm), format_power(cooling.to_air)));
  if (cooling.cdus > 0) {
    lines +=
        labelled("Liquid",
                 fmt::format("{} L/min carry {} with a rise of {} K; {} for {}",
                             format_number(cooling.coolant_l_per_min),
                             format_power(cooling.to_liquid), format_number(cooling.coolant_rise_k),
                             counted(cooling.cdus, "CDU"), name_of(site.redundancy)));
  }
  return lines +
         labelled("Outdoors",
                  fmt::format("{} cooling; at {} °C, chillers take {} of the heat",
                              name_of(cooling.heat_rejection), format_number(site.outdoor_c),
                              format_percent(cooling.chilled_share)));
}

// Lines such as "4 × dgx-h100, 1 × qm9700".
std::vector<std::string> contents_of(const Rack& rack, const Placement& placement) {
  std::vector<std::pair<std::string, int>> models;
  const auto add = [&](const std::string& model) {
    const auto same = std::ranges::find(models, model, &std::pair<std::string, int>::first);
    ++(same == models.end() ? models.emplace_back(model, 0) : *same).second;
  };
  for (const Mount& other : rack.others) add(other.model);
  for (const int device : rack.devices) add(placement.mounts[device].model);
  std::vector<std::string> lines;
  for (const auto& [model, count] : models) {
    const std::string item = fmt::format("{} × {}", count, printable(model));
    if (!lines.empty()) lines.back() += ',';
    if (lines.empty() || display_width(lines.back() + item) >= kContentsWidth) {
      lines.push_back(item);
    } else {
      lines.back() += ' ' + item;
    }
  }
  return lines;
}

// Every rack of a small cluster. Of a large one, the rack of each role that draws the most.
std::string rack_table(const Placement& placement) {
  const bool all = placement.floor.places <= kMostRacksListed;
  std::map<int, std::pair<const Rack*, int>> rows;
  for (const Rack& rack : placement.racks) {
    if (rack.role == RackRole::kCdu) continue;
    auto& [shown, count] =
        rows[static_cast<int>(all ? rows.size() : static_cast<size_t>(rack.role))];
    if (count++ == 0 || rack.load.power > shown->load.power) shown = &rack;
  }
  TextTable table("llrrrrl");
  table.add(
      {all ? "Role" : "Racks", all ? "Rack" : "Fullest", "Units", "Power", "kg", "Feeds", "Holds"});
  for (const auto& [key, row] : rows) {
    const auto& [rack, count] = row;
    const std::string role(name_of(rack->role));
    std::vector<std::string> cells{all ? role : fmt::format("{} {}", format_integer(count), role),
                                   rack->name,
                                   std::to_string(rack->load.units),
                                   format_power(rack->load.power),
                                   format_number(rack->load.weight_kg),
                                   std::to_string(rack->feeds)};
    for (const std::string& line : contents_of(*rack, placement)) {
      cells.push_back(line);
      table.add(cells);
      cells.assign(cells.size() - 1, "");
    }
  }
  return table.render();
}

// What keeps one more node out of a compute rack, since the whole floor follows from that.
std::string density_line(const Design& design, const Placement& placement) {
  const Node& node = *design.resolved.equipment.node;
  const int held = design.facility.racks->nodes_per_rack;
  if (node.rack || design.networks.compute.nodes <= held) return "";
  const Mount& first = placement.mounts.front();
  const RackLoad& limit = placement.racks[first.rack].limit;
  RackLoad fuller = placement.racks[first.rack].load;
  fuller.add(first.load);
  std::string why = "its maker allows no more";
  const auto passes = [&](const std::string& needed, const std::string& allowed) {
    why = fmt::format("one more would make it {}, and the limit is {}", needed, allowed);
  };
  if (fuller.power > limit.power) {
    passes(format_power(fuller.power), format_power(limit.power));
  } else if (fuller.units > limit.units) {
    passes(format_integer(fuller.units) + "U", format_integer(limit.units) + "U");
  } else if (fuller.weight_kg > limit.weight_kg) {
    passes(format_number(fuller.weight_kg) + " kg", format_number(limit.weight_kg) + " kg");
  }
  return paragraph(fmt::format("A rack holds {}: {}.", counted(held, "node"), why), "  ");
}

std::string floor_plan(const Placement& placement) {
  const Floor& floor = placement.floor;
  if (floor.places <= kMostRacksListed || floor.rows() > kMostRowsDrawn ||
      floor.places_per_row > kMostPlacesDrawn) {
    return "";
  }
  constexpr std::string_view kMarks = "#LSCo";  // in the order of RackRole
  std::vector<std::string> rows(floor.rows(), std::string(floor.places_per_row, ' '));
  for (const Rack& rack : placement.racks) {
    rows[rack.place.row][rack.place.column] = kMarks[static_cast<size_t>(rack.role)];
  }
  TextTable table("ll");
  for (size_t row = 0; row < rows.size(); ++row)
    table.add({fmt::format("r{:02}", row + 1), rows[row]});
  return section("Rows: # compute, L leaf, S spine, C central, o CDU", table.render());
}

std::string cable_table(const Design& design) {
  const Cabling& cabling = *design.facility.cabling;
  const auto built = with_parts(design.networks, design.resolved.equipment);
  TextTable table("llrl");
  table.add({"Network", "Part", "Count", "What"});
  for (const NetworkRole role : kNetworkRoles) {
    const std::string network(built[static_cast<size_t>(role)].name);
    std::map<std::string, std::vector<const CableTally*>> by_cable;
    for (const CableTally& tally : cabling.cables) {
      if (tally.network == name_of(role)) by_cable[tally.cable].push_back(&tally);
    }
    for (const auto& [cable, lengths] : by_cable) {
      int64_t count = 0;
      for (const CableTally* tally : lengths) count += tally->count;
      const std::string from =
          lengths.size() > 1 ? fmt::format("{} to ", lengths.front()->length_m) : "";
      table.add({network, printable(cable), format_integer(count),
                 fmt::format("cables of {}{} m", from, lengths.back()->length_m)});
    }
    for (const ModuleTally& tally : cabling.modules) {
      if (tally.network != name_of(role)) continue;
      table.add({network, printable(tally.optic), format_integer(tally.count),
                 tally.in_switch ? "optics for switches" : "optics for servers"});
    }
  }
  return cabling.cables.empty() ? "" : table.render();
}

}  // namespace

std::string racks_view(const Design& design, const Placement& placement) {
  const Facility& facility = design.facility;
  const SiteOptions& site = design.spec.options.site;
  if (!facility.racks || !facility.cooling || !facility.cabling) return "";
  const Racks& racks = *facility.racks;
  return section(fmt::format("{} in {} on {} m², with aisles and without plant rooms",
                             counted(racks.total(), "rack"), counted(racks.floor.rows(), "row"),
                             format_number(racks.floor.area_m2())),
                 rack_table(placement) + density_line(design, placement)) +
         floor_plan(placement) +
         section("Power", power_lines(facility, site) + feeds_line(racks, site)) +
         section(fmt::format("Cooling: {}", name_of(facility.cooling->method)),
                 cooling_lines(*facility.cooling, site)) +
         section("Cables and optics", cable_table(design));
}

std::string rented_power_view(const Design& design) {
  return section("Power", power_lines(design.facility, design.spec.options.site) +
                              labelled("Racks", "the provider's, as are the networks and storage"));
}

}  // namespace railyard
