#include "base/text_stream.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>
#include <iconv.h>

#include "base/byte_stream.h"
#include "base/encoding.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_cleaning.h"

namespace railyard {
namespace {

constexpr size_t kBlockBytes = size_t{256} * 1024;
// Of `next_line`. Only `rest` takes a longer one, such as a minified JSON document.
constexpr Bytes kLongestSingleLine = 4 * kMB;
constexpr int kMostLines = 2'000'000'000;  // their numbers are ints
constexpr const char* kWrongFile = "check that this is the file that you meant";

Finding problem(std::string code, const std::string& name, std::string_view what,
                std::string remedy) {
  return {.code = std::move(code),
          .subject = name,
          .message = fmt::format("`{}` {}", name, what),
          .remedy = std::move(remedy)};
}

Finding too_large(const std::string& name, std::string_view limit) {
  return problem("file-too-large", name, fmt::format("is over the limit of {}", limit), kWrongFile);
}

// The line that it gives counts from the start of `block`.
Finding zero_bytes(const std::string& name, std::string_view block, bool is_first) {
  const std::string_view before = block.substr(0, block.find('\0'));
  const auto lines = static_cast<int>(std::ranges::count(before, '\n'));
  const bool is_text = std::ranges::none_of(before, [](char c) { return c > 0 && c < '\a'; });
  if (is_first && (lines == 0 || !is_text)) {
    return problem("not-text", name, "is binary, or in an encoding that cannot be recognised",
                   "save it as plain UTF-8 text");
  }
  Finding damaged =
      problem("not-text", name, "has zero bytes within its text, as a crash or a full disk leaves",
              "copy it again; if what was lost does not matter, remove them with `tr -d '\\0'`");
  damaged.location.line = lines + 1;
  return damaged;
}

}  // namespace

// Gives blocks of whole lines in clean text. Only a very long line is given in parts.
class TextStream::Decoder {
 public:
  Decoder(ByteStream bytes, Bytes limit) : bytes_(std::move(bytes)), limit_(limit) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() {
    if (converter_) iconv_close(converter_);
  }

  bool ended() const { return ended_; }

  Result<void> next(std::string& block) {
    const bool is_first = !begun_;
    block = carried_;
    size_t end = 0;
    while (!ended_ && end == 0) {
      const size_t before = block.size();
      if (Result<void> read = read_more(block); !read) return read;
      if (block.find('\0', before) != std::string::npos)
        return fail(zero_bytes(bytes_.name(), block, is_first));
      end = end_of_block(block, before);
    }
    carried_ = ended_ ? "" : block.substr(end);
    block.resize(block.size() - carried_.size());
    // DOS editors end a file with Ctrl-Z.
    if (ended_ && block.ends_with('\x1a')) block.pop_back();
    clean_text(block);
    return {};
  }

 private:
  // 0 if more is needed. The bytes before `fresh` have been searched.
  static size_t end_of_block(std::string_view block, size_t fresh) {
    // CRs at the end may be the start of a CRLF, so they wait.
    const std::string_view added = block.substr(fresh);
    const size_t last = added.substr(0, added.find_last_not_of('\r') + 1).find_last_of("\r\n");
    if (last != std::string_view::npos) return fresh + last + 1;
    if (block.size() * kByte <= kLongestSingleLine) return 0;
    constexpr size_t kLongestCharacter = 4;
    const size_t tail = block.size() - kLongestCharacter;
    return tail + character_start(block.substr(tail), kLongestCharacter - 1);
  }

  Result<void> read_more(std::string& block) {
    std::string& into = converter_ ? wide_ : block;
    const size_t before = into.size();
    if (Result<void> read = bytes_.read(kBlockBytes, into); !read) return read;
    ended_ = into.size() - before < kBlockBytes;
    if (!std::exchange(begun_, true)) {
      if (const std::optional<Finding> binary = known_binary(bytes_.name(), block))
        return fail(*binary);
      find_encoding(block);
    }
    if (bytes_.least_size() > limit_) return fail(too_large(bytes_.name(), format_bytes(limit_)));
    return converter_ ? narrow(block) : Result<void>();
  }

  void find_encoding(std::string& block) {
    const char* encoding = wide_encoding_of(block);
    if (!encoding) return;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(converter) == -1) return;  // and so refused as binary
    converter_ = converter;
    wide_.swap(block);
  }

  Result<void> narrow(std::string& block) {
    const size_t before = block.size();
    size_t from_left = wide_.size();
    size_t to_left = 2 * from_left;
    block.resize(before + to_left);
    char* from = wide_.data();
    char* to = block.data() + before;
    iconv(converter_, &from, &from_left, &to, &to_left);
    block.resize(block.size() - to_left);
    wide_.erase(0, wide_.size() - from_left);
    // A block can end within a character.
    if (wide_.size() < (ended_ ? 1 : 4)) return {};
    return fail(problem("not-text", bytes_.name(), "is binary, or ends within a character",
                        "save it as plain UTF-8 text"));
  }

  ByteStream bytes_;
  Bytes limit_;
  bool begun_ = false;
  bool ended_ = false;
  iconv_t converter_ = nullptr;
  std::string wide_;
  std::string carried_;
};

TextStream::TextStream(std::string name, std::unique_ptr<Decoder> decoder)
    : source_(make_source(std::move(name), "")), decoder_(std::move(decoder)) {}
TextStream::TextStream(TextStream&& other) noexcept = default;
TextStream& TextStream::operator=(TextStream&& other) noexcept = default;
TextStream::~TextStream() = default;

Result<TextStream> TextStream::open(const std::string& path, Bytes limit) {
  Result<ByteStream> bytes = ByteStream::open(path);
  if (!bytes) return fail(std::move(bytes.error()));
  std::string name = bytes->name();
  return TextStream(std::move(name), std::make_unique<Decoder>(std::move(*bytes), limit));
}

TextStream TextStream::of(std::string name, std::string bytes) {
  const Bytes size = bytes.size() * kByte;
  auto decoder = std::make_unique<Decoder>(ByteStream(name, std::move(bytes)), size);
  return {std::move(name), std::move(decoder)};
}

bool TextStream::refill() {
  while (taken_ == block_.size() && errors_.empty() && !decoder_->ended()) {
    taken_ = 0;
    Result<void> read = decoder_->next(block_);
    if (read) continue;
    block_.clear();
    errors_ = std::move(read.error());
    Location& where = errors_.front().location;
    where = at(line_number_ + where.line);
  }
  return taken_ < block_.size();
}

std::string_view TextStream::peek() {
  refill();
  return std::string_view(block_).substr(taken_);
}

bool TextStream::next_line(std::string_view& line) {
  if (!refill()) return false;
  const size_t end = std::min(block_.find('\n', taken_), block_.size());
  line = std::string_view(block_).substr(taken_, end - taken_);
  unfinished_ = end == block_.size();
  taken_ = std::min(end + 1, block_.size());
  ++line_number_;
  const bool too_long = line.size() * kByte > kLongestSingleLine ||
                        (unfinished_ && !decoder_->ended());  // more of it follows
  if (!too_long && line_number_ <= kMostLines) return true;
  errors_.push_back(
      too_long
          ? problem("line-too-long", name(),
                    "has a line over the limit of " + format_bytes(kLongestSingleLine), kWrongFile)
          : too_large(name(), counted(kMostLines, "line")));
  errors_.back().location = here();
  taken_ = block_.size();
  return false;
}

std::string_view TextStream::next_lines() {
  const std::string_view lines = peek();
  taken_ = block_.size();
  return lines;
}

Result<Source> TextStream::rest(Bytes limit) {
  std::string text;
  for (std::string_view lines = next_lines(); !lines.empty(); lines = next_lines()) {
    if ((text.size() + lines.size()) * kByte > limit)
      return fail(too_large(name(), format_bytes(limit)));
    text += lines;
  }
  if (errors_.empty()) return make_source(name(), std::move(text));
  if (int& line = errors_.front().location.line; line > 0)
    line += static_cast<int>(std::ranges::count(text, '\n'));
  return fail(errors_);
}

Result<void> TextStream::status() const {
  if (errors_.empty()) return {};
  return fail(errors_);
}

}  // namespace railyard
