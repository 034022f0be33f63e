#include "cli/views/quotes_view.h"

#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"

namespace railyard {
namespace {

std::string ranked(Usd amount, int rank) {
  return fmt::format("{} ({})", format_usd(amount), rank);
}

// Rounded down, so that the price shown does win.
std::string winning_price(Usd price) {
  const int digits = price < 0.1 * kUsd ? 4 : 2;
  const double scale = std::pow(10, digits);
  return fmt::format("${:.{}f}", std::floor(scale * (price / kUsd)) / scale, digits);
}

std::string verdict(const RankedQuote& quote) {
  if (quote.chosen) return "<- recommended";
  if (!quote.price_to_win) return quote.bid ? "at no price" : "excluded";
  return fmt::format("at {} ({})", winning_price(*quote.price_to_win),
                     format_change(*quote.price_to_win / quote.per_gpu_hour));
}

std::vector<std::string> row_of(const RankedQuote& quote) {
  const std::string name = abbreviate(quote.name, 14);
  const std::string price = format_usd(quote.per_gpu_hour);
  if (!quote.bid) return {name, price, "", "", "", "", "", verdict(quote)};
  const Bid& bid = *quote.bid;
  return {name,
          price,
          format_integer(bid.gpus),
          bid.finish ? format_duration(*bid.finish) : "",
          ranked(bid.commitment, bid.rank_by_commitment),
          ranked(bid.per_useful_gpu_hour, bid.rank_by_gpu_hour),
          bid.per_million_tokens ? ranked(*bid.per_million_tokens, bid.rank_by_token) : "",
          verdict(quote)};
}

void add_floor(TextTable& table, std::string what, const ThroughputFloor& floor) {
  table.add({std::move(what), format_throughput(floor.least), format_throughput(floor.predicted),
             floor.from_spec ? "set by the spec" : format_percent(floor.margin())});
}

}  // namespace

std::string quotes_view(const Design& design) {
  if (design.quotes.empty()) return "";
  const Bid best = design.quotes.front().bid.value_or(Bid{});
  TextTable table("lrrrrrrl");
  table.add({"Quote", "GPU-hour", "GPUs", best.finish ? "Finish" : "", "Cheque", "Useful hour",
             best.per_million_tokens ? "1M tokens" : "", "Wins"});
  std::string notes;
  for (const RankedQuote& quote : design.quotes) {
    table.add(row_of(quote));
    const std::string note =
        quote.bid ? join(quote.notes, "; ") : "excluded: " + quote.why_excluded;
    if (!note.empty()) notes += paragraph(fmt::format("{}: {}", quote.name, note), "  ");
  }
  return section("Quotes (ranks in brackets)", table.render() + notes);
}

std::string acceptance_view(const Design& design) {
  const Acceptance& acceptance = design.acceptance;
  TextTable table("lrrr");
  table.add({"Test", "Floor", "Predicted", "Margin"});
  for (const CollectiveFloor& floor : acceptance.collectives) {
    add_floor(table,
              fmt::format("{} of {} on {}", name_of(floor.collective), format_gib(floor.size),
                          counted(floor.nodes, "node")),
              floor.bus);
  }
  if (acceptance.storage_read) add_floor(table, "file system reads", *acceptance.storage_read);
  if (acceptance.storage_write) add_floor(table, "file system writes", *acceptance.storage_write);
  table.add({"burn-in", format_duration(acceptance.burn_in)});
  return section("Acceptance", table.render());
}

}  // namespace railyard
