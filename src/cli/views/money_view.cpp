#include "cli/views/money_view.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/blend_view.h"
#include "cli/views/headroom_view.h"
#include "cli/views/page.h"
#include "report/design_phrases.h"

namespace railyard {
namespace {

// More would not fit the page. The saved design has them all.
constexpr size_t kMostYears = 7;

// A quote is checked to the dollar.
std::string exact_usd(Usd money) {
  const bool has_cents = money < 1000 * kUsd && money != std::round(money / kUsd) * kUsd;
  return has_cents ? fmt::format("${:.2f}", money / kUsd)
                   : "$" + format_integer(std::llround(money / kUsd));
}

std::string subtotal(const PartsBranch& branch) {
  if (branch.left_out) return "left out";
  const auto has_price = [](const PartLine& part) { return part.unit_price.has_value(); };
  return std::ranges::any_of(branch.parts, has_price) ? exact_usd(branch.total()) : "";
}

// A part's name says what is counted, unless that is an amount such as GPU-hours or TB.
std::string unit_shown(const PartLine& part) {
  const bool amount = part.unit == "TB" || part.unit.find('-') != std::string::npos;
  return amount ? abbreviate(part.unit, 10) : "";
}

void add_branch(TextTable& table, const PartsBranch& branch) {
  table.add({capitalised(std::string(name_of(branch.group))), "", "", "", "", subtotal(branch)});
  for (const PartLine& part : branch.parts) {
    const bool counts = part.unit_price && !branch.left_out;
    const std::string uncounted = branch.left_out ? "" : "unpriced";
    table.add({(&part == &branch.parts.back() ? "└ " : "├ ") + abbreviate(part.name, 28),
               abbreviate(part.product, 20), format_number(part.quantity), unit_shown(part),
               counts ? exact_usd(*part.unit_price) : "",
               counts ? exact_usd(*part.amount()) : uncounted,
               counts ? std::string(name_of(part.grade)) : ""});
  }
}

std::string starred(const std::string& name, Grade grade) {
  return name + (grade == Grade::kUnsourced ? " *" : "");
}

std::string rent_name(const RentedCase& rent) {
  return fmt::format("{} {}", abbreviate(rent.hosting, 20), abbreviate(rent.pricing, 20));
}

std::string years_table(const OwnedCase& own) {
  if (own.items.empty()) return "";
  const size_t years = own.items.front().by_year.size();
  const size_t columns = std::min(years, kMostYears);
  TextTable table("l" + std::string(columns + 1, 'r'));
  std::vector<std::string> heading{"Item"};
  for (size_t year = 1; year <= columns; ++year) {
    heading.push_back(year == columns && years > columns ? fmt::format("{} to {}", year, years)
                                                         : fmt::format("Year {}", year));
  }
  heading.emplace_back("In all");
  table.add(std::move(heading));

  YearlyCost total{"total", Grade::kUser, std::vector<Usd>(years)};
  const auto add = [&](const YearlyCost& item) {
    std::vector<Usd> cells(columns);
    for (size_t year = 0; year < years; ++year) {
      cells[std::min(year, columns - 1)] += item.by_year[year];
    }
    std::vector<std::string> row{starred(capitalised(abbreviate(item.name, 20)), item.grade)};
    for (const Usd cell : cells) row.push_back(cell == Usd{} ? "" : format_usd(cell));
    row.push_back(format_usd(item.total()));
    table.add(std::move(row));
  };
  for (const YearlyCost& item : own.items) {
    add(item);
    for (size_t year = 0; year < years; ++year) total.by_year[year] += item.by_year[year];
  }
  add(total);
  return table.render();
}

std::string use_in_words(const RentedCase& rent) {
  if (!rent.break_even_utilisation) return rent.break_even_month ? "not at full use" : "never";
  if (*rent.break_even_utilisation == 0) return "at any use";
  return fmt::format("from {} use", format_percent(*rent.break_even_utilisation));
}

std::string rents_table(const RentOrOwn& comparison) {
  const OwnedCase& own = comparison.own;
  TextTable table("llrrll");
  table.add({"Way", "Product", "In all", "A GPU-hour", "Owning pays back", "Owning is cheaper"});
  table.add({starred("own", own.grade), abbreviate(own.node, 22), format_usd(own.cumulative.back()),
             format_usd(own.per_gpu * kHour)});
  for (const RentedCase& rent : comparison.rents) {
    const bool pays = rent.break_even_month.has_value();
    table.add({starred(rent_name(rent), rent.grade), abbreviate(rent.offer, 22),
               format_usd(rent.cumulative.back()), format_usd(rent.per_gpu * kHour),
               pays ? fmt::format("in month {}", *rent.break_even_month) : "never",
               use_in_words(rent)});
  }
  return table.render();
}

std::string verdict(const RentOrOwn& comparison) {
  const std::string terms = fmt::format("Over {} at {} use", format_duration(comparison.life()),
                                        format_percent(comparison.utilisation));
  const Usd owning = comparison.own.cumulative.back();
  if (const RentedCase* rent = comparison.cheaper_rent()) {
    return fmt::format("{}, renting at {} costs {} less than owning", terms, rent_name(*rent),
                       format_usd(owning - rent->cumulative.back()));
  }
  return fmt::format("{}, owning costs {} less than renting at {}", terms,
                     format_usd(comparison.rents.front().cumulative.back() - owning),
                     rent_name(comparison.rents.front()));
}

std::string notes(const Design& design) {
  const RentOrOwn& comparison = *design.rent_or_own;
  const auto guessed = [](const auto& each) { return each.grade == Grade::kUnsourced; };
  const bool stars = std::ranges::any_of(comparison.own.items, guessed) ||
                     std::ranges::any_of(comparison.rents, guessed);
  std::vector<std::string> unpriced;
  if (!comparison.own.unpriced.empty()) {
    unpriced.push_back("Owning: " + join(comparison.own.unpriced, ", "));
  }
  std::vector<std::string> in_rents;
  for (const RentedCase& rent : comparison.rents) {
    for (const std::string& name : rent.unpriced) {
      if (std::ranges::count(in_rents, name) == 0) in_rents.push_back(name);
    }
  }
  if (!in_rents.empty()) unpriced.push_back("Renting: " + join(in_rents, ", "));
  std::string assumed =
      "rents stay at today's rates, and a commitment is paid used or not and renews pro rata";
  if (!design.spec.options.prices.utilisation && !design.blend) {
    assumed +=
        ". Set `prices.utilisation` to the share of the time that you have work for the cluster";
  }
  return '\n' + labelled("*", stars ? "this price has no source" : "") +
         labelled("Assumed", comparison.rents.empty() ? "" : assumed) +
         labelled("Unpriced", join(unpriced, ". "));
}

std::string running_costs(const Cost& cost) {
  TextTable table("lrlrl");
  table.add({"Item", "Quantity", "Unit", "Amount", "Price is"});
  for (const CostItem& item : cost.items) {
    table.add({capitalised(abbreviate(item.name, 30)), format_number(item.quantity),
               abbreviate(item.unit, 16), format_usd(item.amount),
               std::string(name_of(item.grade))});
  }
  return section("Running costs", table.render());
}

std::string rent_or_own_sections(const Design& design) {
  if (!design.rent_or_own) {
    return '\n' + paragraph(
                      "Rent against own is not settled: the catalog has no server with this GPU "
                      "that has a price and that the site can house.");
  }
  const RentOrOwn& comparison = *design.rent_or_own;
  const OwnedCase& own = comparison.own;
  const Capital& capital = own.outlay.capital;
  const std::string owning =
      section(fmt::format("Owning {} of {} costs {} over {}, at {} use and {} interest",
                          counted(own.nodes, "node"), own.node, format_usd(own.cumulative.back()),
                          format_duration(capital.life), format_percent(comparison.utilisation),
                          format_percent(capital.interest_per_year)),
              years_table(own));
  const std::string renting =
      comparison.rents.empty()
          ? '\n' + paragraph(
                       "Rent against own is not settled: that needs a price for the server, and "
                       "an offer of this many of its GPU. Add them under `catalog`.")
          : section(verdict(comparison), rents_table(comparison));
  return owning + renting + notes(design);
}

std::string payback_in_words(const RentedCase& rent) {
  if (!rent.break_even_month) {
    return rent.break_even_utilisation ? "is cheaper only " + use_in_words(rent)
                                       : "never pays back";
  }
  std::string month = fmt::format("pays back in month {}", *rent.break_even_month);
  if (rent.break_even_utilisation.value_or(0) == 0) return month;
  return fmt::format("{}, and is cheaper {}", month, use_in_words(rent));
}

}  // namespace

std::string parts_view(const Design& design) {
  TextTable table("llrlrrl");
  table.add({"Part", "Product", "Quantity", "", "Each", "Amount", "Price is"});
  for (const PartsBranch& branch : design.parts.branches) add_branch(table, branch);
  table.add({"Total", "", "", "", "", exact_usd(design.parts.total())});
  if (design.spec.options.prices.sunk) return section("Parts that are paid for", table.render());
  const bool owned = design.resolved.equipment.owned();
  return section(owned ? "Parts to buy: " + purchase_in_words(design)
                       : "What is rented: " + cheque_in_words(design),
                 table.render());
}

std::string money_view(const Design& design) {
  return section("Money", labelled("Cost", cost_in_words(design)) +
                              labelled("Cheque", cheque_in_words(design))) +
         (design.spec.options.prices.sunk ? running_costs(design.cost) + headroom_view(design)
                                          : rent_or_own_sections(design) + blend_view(design));
}

std::string other_way_in_words(const Design& design) {
  if (!design.rent_or_own || design.rent_or_own->rents.empty()) return "";
  const RentOrOwn& comparison = *design.rent_or_own;
  const std::string use = format_percent(comparison.utilisation);
  const auto chosen = std::ranges::find_if(comparison.rents, &RentedCase::chosen);
  if (chosen == comparison.rents.end()) {
    const RentedCase& rent = comparison.rents.front();
    return fmt::format("{} a GPU-hour at {} and {} use; owning {}",
                       format_usd(rent.per_gpu * kHour), rent_name(rent), use,
                       payback_in_words(rent));
  }
  const OwnedCase& own = comparison.own;
  return fmt::format("{}{} buys the same GPUs; with work for {} of {}, that {}",
                     format_usd(own.outlay.capital.purchase),
                     own.grade == Grade::kUnsourced ? " (unsourced)" : "", use,
                     format_duration(comparison.life()), payback_in_words(*chosen));
}

}  // namespace railyard
