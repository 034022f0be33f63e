// Text for people: text.h, suggest.h, text_table.h, format.h and finding.h.
#include "base/text.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/encoding.h"
#include "base/finding.h"
#include "base/format.h"
#include "base/suggest.h"
#include "base/text_table.h"

namespace railyard {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

TEST(Text, TrimRemovesNoBreakSpaces) {
  EXPECT_EQ(trim("\u00a0 a b\t\u202f\n"), "a b");
  EXPECT_EQ(trim(" \n"), "");
}

RC_GTEST_PROP(Text, JoinUndoesSplit, (const std::string& text)) {
  const std::vector<std::string_view> parts = split(text, 'a');
  RC_ASSERT(join({parts.begin(), parts.end()}, "a") == text);
}

TEST(Text, ReplaceAllDoesNotLookAtWhatItPutIn) {
  EXPECT_EQ(replace_all("aXa", "a", "aa"), "aaXaa");
  EXPECT_EQ(replace_all("abc", "", "x"), "abc");
}

TEST(Text, ListsAndNames) {
  EXPECT_EQ(list_in_words({}, "or"), "");
  EXPECT_EQ(list_in_words({"a"}, "or"), "a");
  EXPECT_EQ(list_in_words({"a", "b", "c"}, "or"), "a, b or c");
  EXPECT_EQ(name_key(" Step Time-S "), "step_time_s");
}

TEST(Text, UsersTextCannotDriveTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2J\tb\x7f"), "a?[2J b?");
  EXPECT_EQ(printable("\xC2\x9B"
                      "2J"),
            "?2J");  // the one-character form of ESC [
  EXPECT_EQ(printable("µs\u00a0€"), "µs\u00a0€");
}

TEST(Text, AbbreviateCutsBetweenCharacters) {
  EXPECT_EQ(abbreviate("µµµ", 3), "µ...");
  EXPECT_EQ(abbreviate("µµµ", 6), "µµµ");
}

TEST(Text, WrapIndentsLaterLinesAndKeepsLongWordsWhole) {
  EXPECT_EQ(wrap("one two three four", 9, "  "), "one two\n  three\n  four");
  EXPECT_EQ(wrap("unbreakable a", 4), "unbreakable\na");
}

TEST(Suggest, PrefersAShortenedNameToAChangedDigit) {
  EXPECT_EQ(closest_name("h100", {"h200", "h100-sxm"}), "h100-sxm");
  EXPECT_EQ(closest_name("dealdine", {"budget", "deadline"}), "deadline");
  EXPECT_EQ(closest_name("colour", {"budget", "deadline"}), std::nullopt);
}

TEST(Suggest, ListsTheChoicesWhenNoneIsClose) {
  EXPECT_EQ(suggest("tokns", {"tokens"}), "did you mean `tokens`?");
  EXPECT_EQ(suggest("zzzz", {"cost", "time"}), "use `cost` or `time`");
  EXPECT_THAT(suggest("zzzz", std::vector<std::string>(30, "a")), EndsWith("one of 6 more"));
}

TEST(TextTable, AlignsByCharactersAndDropsEmptyColumns) {
  TextTable table("llr");
  table.add({"step", "", "14 µs"});
  table.add({"a\nb", "", "2 s"});
  table.add({"x"});
  EXPECT_EQ(table.render(""), "step  14 µs\na b     2 s\nx\n");
  EXPECT_THROW(table.add({"1", "2", "3", "4"}), std::logic_error);
}

TEST(TextTable, GivesWideCharactersTwoColumns) {
  TextTable table("lr");
  table.add({"試験", "1"});
  table.add({"abc", "2"});
  EXPECT_EQ(table.render(""), "試験  1\nabc   2\n");
}

TEST(Format, NumbersKeepThreeDigits) {
  EXPECT_EQ(format_number(0.012345), "0.0123");
  EXPECT_EQ(format_number(99.96), "100");
  EXPECT_EQ(format_number(-1234.5), "-1,235");
  EXPECT_EQ(format_number(-0.0), "0");
  EXPECT_EQ(format_integer(-123456), "-123,456");
  EXPECT_EQ(counted(1, "node"), "1 node");
  EXPECT_EQ(counted(2048, "switch", "switches"), "2,048 switches");
}

TEST(Format, RoundingUpMovesToTheNextUnit) {
  EXPECT_EQ(format_count(999.4e6), "999M");
  EXPECT_EQ(format_count(999.6e6), "1B");
  EXPECT_EQ(format_bytes(999.7 * kGB), "1 TB");
  EXPECT_EQ(format_usd(999'800 * kUsd), "$1M");
  EXPECT_EQ(format_usd(99.999 * kUsd), "$100");
}

TEST(Format, APercentageNeverClaimsNoneOrAll) {
  EXPECT_EQ(format_percent(0), "0%");
  EXPECT_EQ(format_percent(0.0001), "<0.1%");
  EXPECT_EQ(format_percent(0.004), "0.4%");
  EXPECT_EQ(format_percent(0.456), "46%");
  EXPECT_EQ(format_percent(0.99999), "99.9%");
  EXPECT_EQ(format_percent(1), "100%");
}

TEST(Format, QuantitiesTakeTheUnitThatSuitsThem) {
  EXPECT_EQ(format_usd(6.88 * kUsd), "$6.88");
  EXPECT_EQ(format_usd(-8.123e6 * kUsd), "-$8.12M");
  EXPECT_EQ(format_duration(14 * kMicrosecond), "14 µs");
  EXPECT_EQ(format_duration(41 * kMinute), "41 min");
  EXPECT_EQ(format_duration(kDay), "24 h");
  EXPECT_EQ(format_duration(45 * kDay), "45 days");
  EXPECT_EQ(format_duration(3 * kYear), "3 years");
  EXPECT_EQ(format_gib(80 * kGB), "74.5 GiB");
  EXPECT_EQ(format_link_rate(400 * kGBPerSecond), "3.2 Tb/s");
  EXPECT_EQ(format_throughput(400 * kGbps), "50 GB/s");
  EXPECT_EQ(format_power(10'200 * kWatt), "10.2 kW");
  EXPECT_EQ(format_energy(kMegawatt * kDay), "24 MWh");
}

TEST(Finding, PutsTheCaretUnderTheFaultAfterWideCharacters) {
  const Finding finding{.code = "bad",
                        .message = "it is wrong",
                        .remedy = "mend it",
                        .location = {make_source("a.yaml", "x: 1\nµs: 66\n"), 2, 6, 2},
                        .label = "here"};
  EXPECT_EQ(render(finding),
            "error[bad]: it is wrong\n"
            " --> a.yaml:2:5\n"
            "  |\n"
            "2 | µs: 66\n"
            "  |     ^^ here\n"
            "  = help: mend it\n");
}

TEST(Finding, CountsAChineseCharacterAsOneColumnAndLeavesItTwo) {
  const std::string text = render({.location = {make_source("a.yaml", "試験: 66\n"), 1, 9, 2}});
  EXPECT_NE(text.find("a.yaml:1:5\n"), std::string::npos) << text;
  EXPECT_NE(text.find("1 | 試験: 66\n  |       ^^\n"), std::string::npos) << text;
}

TEST(Finding, ShowsOnlyAPartOfAMinifiedLine) {
  const Source source = make_source("a", std::string(5000, 'a') + "X" + std::string(5000, 'b'));
  const std::string text = render({.location = {source, 1, 5001}});
  EXPECT_THAT(text, HasSubstr("aXb"));
  EXPECT_LT(text.size(), 400U);
}

TEST(Finding, SurvivesAPlacePastTheEndAndHasNoColourUnlessAsked) {
  const Finding finding{.message = "\x1b[2J", .location = {make_source("a", "x"), 9, 9, 9}};
  EXPECT_THAT(render(finding), Not(HasSubstr("\x1b")));
  EXPECT_THAT(render(finding, /*colour=*/true), HasSubstr("\x1b[1;31m"));
}

TEST(Finding, AWarningIsNotAnError) {
  Findings findings = {{.severity = Severity::kWarning}};
  EXPECT_FALSE(has_errors(findings));
  append(findings, {{.severity = Severity::kError}});
  EXPECT_TRUE(has_errors(findings));
}

}  // namespace
}  // namespace railyard
