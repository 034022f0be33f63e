// Value, and the three formats that are read into it.
#include "base/document/value.h"

#include <array>
#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/document/json.h"
#include "base/document/table.h"
#include "base/document/yaml.h"
#include "base/encoding.h"
#include "base/text.h"

namespace railyard {
namespace {

using testing::ElementsAre;

Result<Value> json(std::string text) { return parse_json(make_source("a.json", std::move(text))); }
Result<Value> yaml(std::string text) { return parse_yaml(make_source("a.yaml", std::move(text))); }
Result<std::vector<Value>> table(std::string text) {
  return parse_table(make_source("a.csv", std::move(text)), {"id", "time_s"});
}

// On one line, without quotes or spaces.
std::string flat(const Value& value) {
  std::string text = write_json(value);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '"'; });
  return text;
}

std::string rows(std::string text) { return flat(Value::list(table(std::move(text)).value())); }

std::string place(const Location& at) {
  return std::to_string(at.line) + ':' + std::to_string(at.column) + '+' +
         std::to_string(at.length);
}

template <typename T>
std::vector<std::string> errors(const Result<T>& result) {
  std::vector<std::string> found;
  for (const Finding& finding : result ? Findings{} : result.error()) {
    found.push_back(finding.code + '@' + std::to_string(finding.location.line));
  }
  return found;
}

TEST(Value, APlainScalarKeepsItsSpelling) {
  EXPECT_EQ(Value::plain("1.10").number(), 1.1);
  EXPECT_EQ(Value::plain("1.10").text(), "1.10");
  EXPECT_TRUE(Value::plain("007").is_integer());
  EXPECT_TRUE(Value::plain("TRUE").boolean());
  EXPECT_TRUE(Value::plain("~").is_null());
  for (const char* text : {"2T", "nan", "inf", "no"}) EXPECT_TRUE(Value::plain(text).is_text());
}

TEST(Value, MergeJoinsMapsAndReplacesTheRest) {
  Value base = yaml("{a: {x: 1, y: 2}, b: [1, 2]}").value();
  merge(base, yaml("{a: {y: 3}, b: [4], c: 5}").value());
  EXPECT_EQ(flat(base), "{a:{x:1,y:3},b:[4],c:5}");
}

TEST(Value, LocateFallsBackToTheNearestKey) {
  const Value root = yaml("layout:\n  tp: 8\ngpu: [a, bb]\nhost: oci\n").value();
  EXPECT_EQ(place(locate(root, "layout.tp")), "2:7+1");
  EXPECT_EQ(place(locate(root, "layout.pp")), "1:1+6");
  EXPECT_EQ(place(locate(root, "gpu.1")), "3:10+2");
  EXPECT_EQ(place(locate(root, "host.0")), "4:7+3");
  EXPECT_EQ(locate(root, "goal").line, 0);
}

TEST(Json, ValuesKnowTheirPlace) {
  const Value root = json("{\"a\": -12,\n \"b\": [true, \"xy\"]}").value();
  EXPECT_EQ(place(locate(root, "a")), "1:7+3");
  EXPECT_EQ(place(locate(root, "b.1")), "2:14+4");
}

TEST(Json, CommentsMoveNoPlaceAndChangeNoText) {
  const Value root =
      json("{ // a 19\" rack\n\"a\": /* x\n*/ 12, \"b\": \"Infinity Fabric // 3\"}").value();
  EXPECT_EQ(place(locate(root, "a")), "3:4+2");
  EXPECT_EQ(root.find("b")->text(), "Infinity Fabric // 3");
  EXPECT_THAT(errors(json("{} /* never closed")), ElementsAre("json-syntax@1"));
}

TEST(Json, TakesPythonsNonFiniteNumbers) {
  EXPECT_EQ(flat(json(R"([NaN, -Infinity, "\"NaN", 1])").value()), R"([,,\NaN,1])");
}

TEST(Json, RefusesWhatIsBrokenRepeatedOrTooDeep) {
  EXPECT_THAT(errors(json("")), ElementsAre("json-syntax@1"));
  EXPECT_THAT(errors(json("{\n\"a\": 1\n\"b\": 2}")), ElementsAre("json-syntax@3"));
  EXPECT_THAT(errors(json("{\"a\": 1,\n\"a\": 2}")), ElementsAre("duplicate-key@2"));
  EXPECT_THAT(errors(json(std::string(100'000, '['))), ElementsAre("document-too-large@1"));
}

RC_GTEST_PROP(Json, NumbersSurviveWritingExactly, (double number, int32_t whole)) {
  RC_PRE(std::isfinite(number));
  const Value read = json(write_json(Value::list({number, whole}))).value();
  RC_ASSERT(read.items()[0].number() == number);
  RC_ASSERT(read.items()[1].is_integer() && read.items()[1].number() == whole);
}

TEST(Json, FindingsCarryTheirPlaceInCharacters) {
  const Findings findings = {{.code = "c", .location = {make_source("f", "µx"), 1, 3}}};
  EXPECT_EQ(flat(findings_to_value(findings)),
            "[{severity:error,code:c,subject:,message:,remedy:,file:f,line:1,column:2}]");
  const Source lines = make_source("f", "a\nµµx\nµ");
  for (const auto& [line, column, shown] : {std::array{2, 5, 3}, {1, 9, 2}, {3, 3, 2}, {4, 3, 1}}) {
    const Value listed = findings_to_value({{.location = {lines, line, column}}});
    EXPECT_EQ(listed.items()[0].find("column")->number(), shown);
  }
}

TEST(Yaml, OwnKeysWinOverMergedOnes) {
  const Value root =
      yaml("a: &a {x: 1, y: 2}\nb: &b {x: 3, z: 4}\nc: {y: 5, <<: [*a, *b]}").value();
  EXPECT_EQ(flat(*root.find("c")), "{y:5,x:1,z:4}");
}

TEST(Yaml, QuotesMakeTextAndAnEmptyFileIsNull) {
  EXPECT_TRUE(yaml("a: '12'").value().find("a")->is_text());
  EXPECT_TRUE(yaml("# nothing\n").value().is_null());
  EXPECT_EQ(flat(yaml("---\na: 1\n---\n").value()), "{a:1}");
}

TEST(Yaml, RefusesWhatWouldBeMisread) {
  EXPECT_THAT(errors(yaml("a:\n\tb: 1\n")), ElementsAre("yaml-syntax@2"));
  EXPECT_THAT(errors(yaml("a: 1\n---\nb: 2\n")), ElementsAre("yaml-syntax@3"));
  EXPECT_THAT(errors(yaml("a: 1\nb: 2\na: 3\n")), ElementsAre("duplicate-key@3"));
  EXPECT_THAT(errors(yaml("a: &a [*a]")), ElementsAre("yaml-syntax@1"));
  EXPECT_FALSE(yaml(","));
}

TEST(Yaml, ThousandsInAListAreNotTakenForTwoNumbers) {
  EXPECT_THAT(errors(yaml("a: 1\ngpus: [1,024]")), ElementsAre("ambiguous-number@2"));
  EXPECT_THAT(errors(yaml("gpus: [512, 16,384]")), ElementsAre("ambiguous-number@1"));
  EXPECT_EQ(flat(yaml("[64,128,256]").value()), "[64,128,256]");
  EXPECT_EQ(yaml("[8, '1,024', 2,4]").value().items().size(), 4);
}

TEST(Yaml, AliasesCannotMultiplyMemory) {
  std::string text = "a: &a " + std::string(1 << 20, 'x') + "\nb: [*a";
  for (int i = 0; i < 1000; ++i) text += ", *a";
  EXPECT_THAT(errors(yaml(text + "]")), ElementsAre("document-too-large@2"));
}

RC_GTEST_PROP(Formats, AnyPunctuationGivesAValueOrAnError, ()) {
  const auto text =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("{}[]:,\"'&*-/#a1 \n")));
  for (const Result<Value>& read : {json(text), yaml(text)}) {
    RC_ASSERT((read.has_value() || render(read.error().at(0)).starts_with("error[")));
  }
  const auto cells = table("id,time_s\n" + text);
  RC_ASSERT((cells.has_value() || cells.error().at(0).location.line >= 2));
}

TEST(Table, ReadsAlikeHoweverItWasSaved) {
  for (const char* text : {
           "id,time_s\na,3.528\nb,1200\n",
           "Runs of May\n\nID; Time S\na;3,528\n;\nb;1.200\n",
           "id\ttime_s\t\n# a note\na\t3.528\t\nid\ttime_s\t\nb\t1200",
           "id|time_s\n \"a\" |3.528\nb|1200\n",
       }) {
    EXPECT_EQ(rows(text), "[{id:a,time_s:3.528},{id:b,time_s:1200}]") << text;
  }
}

TEST(Table, OtherNumbersSettleWhatACommaMeans) {
  EXPECT_EQ(rows("id,time_s\na,\"3,528\"\nb,\"0,5\""), "[{id:a,time_s:3.528},{id:b,time_s:0.5}]");
  EXPECT_EQ(rows("id;time_s\na;3.528\nb;0.125"), "[{id:a,time_s:3.528},{id:b,time_s:0.125}]");
}

TEST(Table, AnAddressIsNoNumberWithThousands) {
  EXPECT_EQ(rows("id,time_s\n\"10.100.100.100\",3.528"), "[{id:10.100.100.100,time_s:3.528}]");
  EXPECT_EQ(rows("id;time_s\na;1.000.000\nb;2.500"), "[{id:a,time_s:1000000},{id:b,time_s:2500}]");
}

TEST(Table, ADecimalCommaLeavesOtherDottedTextAlone) {
  EXPECT_EQ(rows("id;time_s\n10.0.3.100;1.234,5\n2024.123;1.5e3"),
            "[{id:10.0.3.100,time_s:1234.5},{id:2024.123,time_s:1500.0}]");
}

TEST(Table, AQuotedCellHoldsAnythingAndLaterLinesKeepTheirNumbers) {
  const std::vector<Value> read = table("id,time_s\n\"a,\"\"\nb\",1\nc,22\n").value();
  EXPECT_EQ(read[0].find("id")->text(), "a,\"\nb");
  EXPECT_EQ(place(read[1].find("time_s")->location()), "4:3+2");
}

TEST(Table, SaysWhatIsWrongAndWhere) {
  EXPECT_THAT(errors(table("")), ElementsAre("no-header@0"));
  EXPECT_THAT(errors(table("id,id,tme_s\n")),
              ElementsAre("duplicate-column@1", "missing-column@1"));
  EXPECT_THAT(errors(table("id,time_s\na,1,5\nb,2,5\n")),
              ElementsAre("extra-cell@2", "extra-cell@3"));
  EXPECT_THAT(errors(table("id,time_s\na,1\n\"b,2\nc,3\n")), ElementsAre("unclosed-quote@3"));
}

}  // namespace
}  // namespace railyard
