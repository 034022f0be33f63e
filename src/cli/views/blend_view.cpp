#include "cli/views/blend_view.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"

namespace railyard {
namespace {

std::string way_name(const BlendShare& share) {
  const std::string name =
      share.hosting == kOwned
          ? "own"
          : fmt::format("{} {}", abbreviate(share.hosting, 16), abbreviate(share.pricing, 14));
  return name + (share.grade == Grade::kUnsourced ? " (unsourced)" : "");
}

std::string nodes_in_words(const BlendShare& share) {
  return (share.on_demand ? "up to " : "") + counted(share.nodes, "node");
}

std::string shares_table(const Blend& blend) {
  TextTable table("llrrrrr");
  table.add({"Way", "Node", "Size", "Busy", "Of the work", "Cost", "A GPU-hour"});
  const double hours = blend.horizon / kHour;
  for (const BlendShare& share : blend.shares) {
    table.add({way_name(share), abbreviate(share.source, 20), nodes_in_words(share),
               share.on_demand ? "" : format_percent(share.gpu_hours / (share.gpus * hours)),
               format_percent(share.gpu_hours / (blend.mean_gpus * hours)), format_usd(share.cost),
               share.gpu_hours > 0 ? format_usd(share.cost / share.gpu_hours) : ""});
  }
  return table.render();
}

std::string beyond_the_horizon(const BlendShare& share) {
  if (share.unused_term > Usd{}) return format_usd(share.unused_term) + " is for later";
  return share.resale > Usd{} ? fmt::format("net of {} resale", format_usd(share.resale)) : "";
}

// The cheapest at each kind of rate. The saved design has them all.
std::string alone_table(const Blend& blend) {
  if (blend.alone.empty()) return "";
  TextTable table("llrrrl");
  table.add({"Way", "Node", "Size", "Cost", "Over the blend"});
  std::set<std::string> shown;
  for (const BlendShare& share : blend.alone) {
    if (!shown.insert(share.pricing).second) continue;
    table.add({way_name(share), abbreviate(share.source, 20), nodes_in_words(share),
               format_usd(share.cost),
               share.cost > blend.cost ? format_change(share.cost / blend.cost) : "",
               beyond_the_horizon(share)});
  }
  return table.render();
}

std::string regrets_table(const Blend& blend) {
  if (blend.regrets.empty()) return "";
  TextTable table("lrrrr");
  table.add({"", "This blend", "The best", "Its GPUs held", "Regret"});
  for (const Regret& each : blend.regrets) {
    table.add({"if " + each.scenario, format_usd(each.cost), format_usd(each.best_cost),
               format_integer(each.best_held_gpus),
               each.regret() < kUsd ? "none" : format_usd(each.regret())});
  }
  return table.render();
}

std::string notes(const Blend& blend) {
  Usd resale;
  Usd unused;
  for (const BlendShare& share : blend.shares) {
    resale += share.resale;
    unused += share.unused_term;
  }
  std::vector<std::string> assumed;
  if (resale > Usd{}) {
    assumed.push_back(fmt::format("the hardware is still worth {} at the end", format_usd(resale)));
  }
  if (unused > Usd{}) {
    assumed.push_back(fmt::format("{} of contract runs on unused", format_usd(unused)));
  }
  if (blend.shares.size() > 1) {
    assumed.emplace_back("work divides freely among these, though one job cannot span two sites");
  }
  if (blend.shares.back().on_demand) assumed.emplace_back("nodes on demand are there when wanted");
  return assumed.empty() ? "" : '\n' + labelled("Assumed", join(assumed, "; "));
}

}  // namespace

std::string blend_view(const Design& design) {
  return design.blend ? blend_view(*design.blend) : "";
}

std::string blend_view(const Blend& blend) {
  if (blend.shares.empty()) return "";
  return section(
             fmt::format("The best blend costs {} over {}, for {} GPUs on average and {} at most",
                         format_usd(blend.cost), format_duration(blend.horizon),
                         format_number(blend.mean_gpus), format_integer(blend.peak_gpus)),
             shares_table(blend)) +
         section("One way alone", alone_table(blend)) +
         section("If the future differs", regrets_table(blend)) + notes(blend);
}

std::string blend_in_words(const Design& design) {
  if (!design.blend) return "";
  std::vector<std::string> parts;
  for (const BlendShare& share : design.blend->shares) {
    parts.push_back(share.hosting == kOwned
                        ? fmt::format("{} owned", nodes_in_words(share))
                        : fmt::format("{} at {}", nodes_in_words(share), way_name(share)));
  }
  return fmt::format("{} over {} with {}", format_usd(design.blend->cost),
                     format_duration(design.blend->horizon), list_in_words(parts, "and"));
}

}  // namespace railyard
