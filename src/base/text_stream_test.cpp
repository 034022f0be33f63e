#include "base/text_stream.h"

#include <gtest/gtest.h>

namespace railyard {
namespace {

std::string text_of(std::string bytes) {
  return TextStream::of("file", std::move(bytes)).rest(kGB).value()->text;
}

// Lines of every length, so that some end falls on each kind of block boundary.
std::string long_text(std::string_view word, std::string_view end) {
  std::string text;
  for (size_t line = 0; line < 400'000; ++line) {
    text.append(line % 7, 'x').append(word).append(end);
  }
  return text;
}

TEST(TextStream, LineEndsAndEncodingsReadAlike) {
  const std::string clean = long_text("é", "\n");
  EXPECT_TRUE(text_of(long_text("é", "\r\n")) == clean);
  EXPECT_TRUE(text_of(long_text("\x1b[1mé\x1b[0m", "\r")) == clean);
  std::string wide = "\xFF\xFE";
  for (const char c : long_text("\xE9", "\r\n")) wide += {c, '\0'};
  EXPECT_TRUE(text_of(wide) == clean);
  EXPECT_TRUE(text_of(long_text("\xE9", "\n")) == clean);
}

TEST(TextStream, CountsLinesAndKnowsOneThatWasCutShort) {
  TextStream stream = TextStream::of("file", "one\n\nthr");
  EXPECT_EQ(stream.peek(), "one\n\nthr");
  std::string_view line;
  ASSERT_TRUE(stream.next_line(line));
  EXPECT_FALSE(stream.line_is_unfinished());
  ASSERT_TRUE(stream.next_line(line) && stream.next_line(line));
  EXPECT_EQ(line, "thr");
  EXPECT_EQ(stream.line_number(), 3);
  EXPECT_TRUE(stream.line_is_unfinished());
  EXPECT_FALSE(stream.next_line(line));
  EXPECT_TRUE(stream.status());
}

TEST(TextStream, AVeryLongLineComesOnlyWithTheRest) {
  std::string line;
  for (int i = 0; i < 1'000'000; ++i) line += "€😀é";
  EXPECT_TRUE(text_of(line) == line);
  TextStream stream = TextStream::of("file", line);
  std::string_view part;
  EXPECT_FALSE(stream.next_line(part));
  EXPECT_EQ(stream.status().error()[0].code, "line-too-long");
}

TEST(TextStream, RefusesWhatIsNotText) {
  EXPECT_EQ(TextStream::of("file", std::string("ab\0\1", 4)).rest(kMB).error()[0].code, "not-text");
  EXPECT_EQ(TextStream::of("file", "abc").rest(kByte).error()[0].code, "file-too-large");
}

}  // namespace
}  // namespace railyard
