#include "base/document/fields.h"

#include <gmock/gmock.h>

#include "base/document/json.h"
#include "base/document/yaml.h"
#include "base/encoding.h"

namespace railyard {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

enum class Aim { kCost, kWallTime };
constexpr auto names_of(Aim /*tag*/) {
  return std::to_array<Named<Aim>>(
      {{Aim::kCost, "cost"}, {Aim::kWallTime, "wall-time"}, {Aim::kWallTime, "time"}});
}

struct Sample {
  std::string name;
  int nodes = 1;
  int context = 0;
  size_t serial = 0;
  double share = 0.5;
  bool spot = false;
  Aim aim = Aim::kCost;
  std::optional<Seconds> deadline;
  std::vector<int> tp;
  std::map<std::string, double> prices;
  Bytes memory;

  bool operator==(const Sample&) const = default;
};

void describe(Fields& f, Sample& sample) {
  f.field("name", sample.name, kRequired);
  f.field("nodes", sample.nodes, kPositive);
  f.field("context", sample.context, {.binary_suffix = true});
  f.field("serial", sample.serial);
  f.field("share", sample.share, kFraction);
  f.field("spot", sample.spot);
  f.field("aim", sample.aim);
  f.quantity("deadline", sample.deadline, kInDays, kPositive);
  f.field("tp", sample.tp, {.positive = true, .omit_empty = true});
  f.field("prices", sample.prices, kOmitEmpty);
  f.group("memory_gib", [&](Fields& parts) { parts.quantity_as("used", sample.memory, kGiB); });
  f.derived("gpus", int64_t{8} * sample.nodes);
}

Result<Sample> read(const std::string& text, Sample start = {},
                    UnknownKeys unknown_keys = UnknownKeys::kError) {
  return from_value(parse_yaml(make_source("a.yaml", text)).value(), std::move(start), "",
                    unknown_keys);
}

std::vector<std::string> errors(const std::string& keys) {
  const Result<Sample> sample = read("{name: a, " + keys + "}");
  std::vector<std::string> found;
  for (const Finding& finding : sample ? Findings{} : sample.error()) {
    found.push_back(finding.code + ' ' + finding.subject);
  }
  return found;
}

TEST(Fields, ReadsValuesAsPeopleWriteThemAndWritesThemBack) {
  const Sample sample = read(
                            "{name: 1.10, nodes: 1.1k, context: 128k, share: 90%, spot: Yes, "
                            "aim: Wall_Time, deadline: 6 weeks, tp: 8, prices: {h100: 2.5}, "
                            "memory_gib: {used: 2}}")
                            .value();
  const Sample expected{.name = "1.10",
                        .nodes = 1100,
                        .context = 131072,
                        .share = 0.9,
                        .spot = true,
                        .aim = Aim::kWallTime,
                        .deadline = 42 * kDay,
                        .tp = {8},
                        .prices = {{"h100", 2.5}},
                        .memory = 2 * kGiB};
  EXPECT_EQ(sample, expected);
  const Value written = to_value(sample);
  EXPECT_EQ(written.find("deadline_days")->number(), 42);
  EXPECT_EQ(written.find("aim")->text(), "wall-time");
  EXPECT_EQ(written.find("gpus")->number(), 8800);
  EXPECT_EQ(read(write_json(written)).value(), expected);
}

TEST(Fields, LeavesOutWhatIsEmpty) {
  const Value written = to_value(Sample{});
  for (const char* key : {"deadline_days", "tp", "prices"}) EXPECT_EQ(written.find(key), nullptr);
}

TEST(Fields, OverridesOnlyWhatIsGiven) {
  const Sample start{.nodes = 4, .tp = {1, 2}, .prices = {{"a", 1}}};
  const Sample sample = read("{name: x, nodes: ~, tp: [8], prices: {b: 2}}", start).value();
  EXPECT_EQ(sample.nodes, 4);
  EXPECT_THAT(sample.tp, ElementsAre(8));
  EXPECT_EQ(sample.prices.size(), 2U);
}

TEST(Fields, CollectsEveryError) {
  EXPECT_THAT(errors("nodes: 0, share: x, spot: maybe, aim: fame, deadline: 45, tp: [1, 2.5, -1], "
                     "prices: 3, memory_gib: {usde: 1}"),
              ElementsAre("out-of-range nodes", "bad-number share", "wrong-type spot",
                          "unknown-choice aim", "bad-quantity deadline", "wrong-type tp.1",
                          "out-of-range tp.2", "wrong-type prices", "unknown-key memory_gib.usde"));
}

TEST(Fields, AnIntegerMustFitItsType) {
  EXPECT_THAT(errors("nodes: 2147483647"), IsEmpty());
  EXPECT_THAT(errors("nodes: 2147483648"), ElementsAre("out-of-range nodes"));
  EXPECT_THAT(errors("serial: -1"), ElementsAre("out-of-range serial"));
}

TEST(Fields, AQuantityIsGivenOneWayAndCheckedInBoth) {
  EXPECT_THAT(errors("deadline: 1d, deadline_days: 1"), ElementsAre("duplicate-key deadline_days"));
  EXPECT_THAT(errors("deadline: -1d"), ElementsAre("out-of-range deadline"));
  EXPECT_THAT(errors("deadline_days: 0"), ElementsAre("out-of-range deadline_days"));
}

TEST(Fields, AMisspeltKeyIsOneMistake) {
  const Findings findings = read("nodes: 2\nnmae: a\n").error();
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].remedy, "did you mean `name`?");
  EXPECT_EQ(findings[0].location.line, 2);
  EXPECT_EQ(read("nodes: 2").error().at(0).code, "missing-key");
}

TEST(Fields, UnknownKeysCanBePassedOver) {
  EXPECT_TRUE(read("{name: a, later: 1, memory_gib: {later: 2}}", {}, UnknownKeys::kIgnore));
}

}  // namespace
}  // namespace railyard
