// Bytes on disk: files.h and encoding.h.
#include "base/files.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <gtest/gtest.h>
#include <sys/resource.h>

#include "base/encoding.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

std::string text_or_code(const Result<Source>& source) {
  return source ? (*source)->text : source.error().front().code;
}

std::string decoded(std::string_view bytes) { return text_or_code(decode_source("a", bytes)); }

TEST(Encoding, EveryEncodingGivesTheSameText) {
  for (const std::string_view bytes :
       {"aé\n"sv, "\xEF\xBB\xBF\xEF\xBB\xBF\x61é\r\n"sv, "a\xE9\r"sv, "\xFF\xFE\x61\0\xE9\0\n\0"sv,
        "\xFE\xFF\0a\0\xE9\0\n"sv, "a\0\xE9\0\n\0"sv, "\0a\0\xE9\0\n"sv,
        "\xFF\xFE\0\0a\0\0\0\xE9\0\0\0\n\0\0\0"sv, "\x1b[1;31maé\x1b[0m\n\x1a"sv}) {
    EXPECT_EQ(decoded(bytes), "aé\n");
  }
  EXPECT_EQ(decoded("\x80\x80"), "€€");
  EXPECT_EQ(decoded(""), "");
  // Too long a form, and half of a surrogate pair, are no UTF-8.
  EXPECT_EQ(decoded("é\xC0\xAF😀\xED\xA0\x80"), "éÀ¯😀í\u00a0€");
  EXPECT_EQ(decoded("a\r\rb\r\r\n\x1b]no end\n"), "a\n\nb\n\x1b]no end\n");
}

TEST(Encoding, BinaryDataIsRefused) {
  for (const std::string_view bytes :
       {"PK\x03\x04"sv, "\x1F\x8B"sv, "ab\0cd"sv, "\xFF\xFE\x61"sv}) {
    EXPECT_EQ(decoded(bytes), "not-text");
  }
}

class Files : public testing::Test {
 protected:
  void SetUp() override {
    folder_ = testing::TempDir() + "railyard-XXXXXX";
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
  }
  void TearDown() override { fs::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + '/' + name; }
  std::string read(const std::string& name) const {
    return text_or_code(read_source(path(name), kKB));
  }
  auto entries() const { return std::distance(fs::directory_iterator(folder_), {}); }

 private:
  std::string folder_;
};

TEST_F(Files, ReadingSaysWhyItCannot) {
  ASSERT_TRUE(write_atomically(path("full"), std::string(1000, 'a')));
  ASSERT_TRUE(write_atomically(path("over"), std::string(1001, 'a')));
  EXPECT_EQ(read("full").size(), 1000U);
  EXPECT_EQ(read("over"), "file-too-large");
  EXPECT_EQ(read("absent"), "cannot-read");
  EXPECT_EQ(read("."), "cannot-read");
  EXPECT_EQ(text_or_code(read_source("/dev/zero", kMB)), "not-text");
}

TEST_F(Files, ReplacingKeepsPermissionsAndLeavesNoDraft) {
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  ASSERT_TRUE(write_atomically(path("a"), "the old text"));
  fs::permissions(path("a"), kPrivate);
  ASSERT_TRUE(write_atomically(path("a"), "new"));
  EXPECT_EQ(read("a"), "new");
  EXPECT_EQ(fs::status(path("a")).permissions(), kPrivate);
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, WritesThroughALinkWhetherOrNotItsTargetExists) {
  fs::create_symlink("target", path("link"));
  for (const std::string text : {"first", "second"}) {
    ASSERT_TRUE(write_atomically(path("link"), text));
    EXPECT_TRUE(fs::is_symlink(path("link")));
    EXPECT_EQ(read("target"), text);
  }
}

TEST_F(Files, WritingSaysWhyItCannot) {
  fs::create_symlink("loop", path("loop"));
  for (const std::string name : {"absent/a", ".", "loop"}) {
    const Result<void> written = write_atomically(path(name), "x");
    ASSERT_FALSE(written) << name;
    EXPECT_EQ(written.error().front().code, "cannot-write");
  }
}

TEST_F(Files, TheOldContentSurvivesAWriteThatFailsHalfWay) {
  ASSERT_TRUE(write_atomically(path("a"), "old"));
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tiny{.rlim_cur = 10, .rlim_max = usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tiny), 0);
  const Result<void> written = write_atomically(path("a"), std::string(100, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_FALSE(written);
  EXPECT_EQ(read("a"), "old");
  EXPECT_EQ(entries(), 1);
}

}  // namespace
}  // namespace railyard
