#include "design/spec/quote.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/text.h"

namespace railyard {
namespace {

constexpr double kMostNodes = 100'000;
constexpr KeyUnit<Usd> kInUsdPerTB{"usd_per_tb", kUsd, parse_money};

// A share up to 1, and above that dollars.
struct ShareOrSum {
  double number = 0;
};

bool read_custom(const Reading& reading, ShareOrSum& out) {
  const std::string text = reading.value.text();
  if (const Parsed<double> share = parse_number(text); share && *share <= 1) {
    out.number = *share;
  } else if (const Parsed<Usd> sum = parse_money(text); sum && *sum > kUsd) {
    out.number = *sum / kUsd;
  } else {
    return reading.expect(false, "a share such as `25%`, or a sum such as `$500k`");
  }
  return reading.check_range(out.number);
}

Value write_custom(const ShareOrSum& in) { return in.number; }

// Rejects all but exactly one of `keys`.
void need_one_of(Fields& f, const std::vector<std::string>& keys, std::string_view what) {
  std::vector<std::string> given;
  for (const std::string& key : keys) {
    if (f.has(key) || f.has(key + "_usd")) given.push_back(key);
  }
  if (given.size() == 1) return;
  const std::string remedy = fmt::format("give one of `{}`", join(keys, "`, `"));
  if (given.empty()) {
    f.reject(keys.front(), "missing-key", fmt::format("the quote does not say {}", what), remedy);
  } else {
    f.reject(given[1], "duplicate-key",
             fmt::format("`{}` and `{}` both say {}", given[0], given[1], what), remedy);
  }
}

void describe_price(Fields& f, Quote& quote) {
  const Rule price{.min = 0.001, .max = 1e8};
  f.quantity("per_gpu_hour", quote.per_gpu_hour, kInUsd, price);
  f.quantity("per_node_hour", quote.per_node_hour, kInUsd, price);
  f.quantity("per_node_month", quote.per_node_month, kInUsd, price);
  f.field("discount", quote.discount, {.min = 0, .max = 0.99});
  f.field("list_rate", quote.list_rate, kOmitEmpty);
  need_one_of(f, {"per_gpu_hour", "per_node_hour", "per_node_month", "discount"}, "the price");
}

void describe_commitment(Fields& f, Quote& quote) {
  f.quantity("term", quote.term, kInDays, {.min = 1, .max = kLongestTime / kDay});
  f.field("min_nodes", quote.min_nodes, {.min = 1, .max = kMostNodes});
  f.field("max_nodes", quote.max_nodes,
          {.min = static_cast<double>(quote.min_nodes.value_or(1)), .max = kMostNodes});
  ShareOrSum prepayment{std::max(quote.prepaid_share, quote.prepaid / kUsd)};
  f.field("prepayment", prepayment, {.min = 0, .max = 1e12});
  if (f.reading() && prepayment.number <= 1) quote.prepaid_share = prepayment.number;
  if (f.reading() && prepayment.number > 1) quote.prepaid = prepayment.number * kUsd;
  f.quantity("credits", quote.credits, kInUsd, {.min = 0, .max = 1e12});
  f.field("credits_expire", quote.credits_expire);
  f.field("start", quote.start);
  if (!f.reading()) return;
  f.field("lead_time", quote.start);
  if (f.has("lead_time")) need_one_of(f, {"start", "lead_time"}, "when it begins");
}

}  // namespace

void describe(Fields& f, Quote& quote) {
  f.field("name", quote.name, kRequired);
  f.field("offer", quote.offer, kOmitEmpty);
  f.field("gpu", quote.gpu, kOmitEmpty);
  need_one_of(f, {"gpu", "offer"}, "which hardware it is for");
  describe_price(f, quote);
  describe_commitment(f, quote);
  f.field("region", quote.region, kOmitEmpty);
  f.field("gpus_per_node", quote.gpus_per_node, {.min = 1, .max = 64});
  f.field("network", quote.network);
  f.quantity("node_bandwidth", quote.node_bandwidth, kInGbps, {.min = 1, .max = 1e6});
  f.field("oversubscription", quote.oversubscription, {.min = 1, .max = 1000});
  f.field("nonblocking_nodes", quote.nonblocking_nodes, {.min = 1, .max = kMostNodes});
  const Rule amount{.min = 0, .max = 1e9};
  f.quantity("included_storage", quote.included_storage, kInTB, amount);
  f.quantity("included_egress", quote.included_egress, kInTB, amount);
  f.quantity("egress", quote.egress_per_tb, kInUsdPerTB, amount);
  f.field("free_spares", quote.free_spares, {.min = 0, .max = kMostNodes});
  f.field("availability", quote.availability, {.min = 0.5, .max = 1});
}

}  // namespace railyard
