#include "base/text_cleaning.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

namespace railyard {
namespace {

using namespace std::string_view_literals;

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct BinaryFormat {
  std::string_view signature;
  std::string_view what;
  std::string_view remedy;
  std::string_view holding{};  // for the kinds of zip archive
  size_t offset = 0;
};

constexpr std::string_view kZip = "PK\x03\x04";
constexpr std::string_view kSaveSheet = "save the sheet as CSV";
constexpr std::string_view kSaveText = "save it as plain text";
constexpr std::string_view kUnpack = "unpack it first; only gzip is read as it is";
constexpr std::string_view kGiveText = "give the text file that it was made from";

// The first that fits counts.
constexpr auto kBinaryFormats = std::to_array<BinaryFormat>({
    {kZip, "an Excel workbook", kSaveSheet, "xl/worksheets/"},
    {kZip, "an Excel workbook", kSaveSheet, "xl/workbook."},
    {kZip, "a spreadsheet", kSaveSheet, "opendocument.spreadsheet"},
    {kZip, "a Word document", kSaveText, "word/document.xml"},
    {kZip, "a saved Terraform plan", "give the output of `tofu show -json` on it", "tfplan"},
    {kZip, "a zip archive", kUnpack},
    {"\xD0\xCF\x11\xE0", "an Office document", "save it as CSV or as plain text"},
    {"{\\rtf", "a rich text document", kSaveText},
    {"%PDF", "a PDF", kGiveText},
    {"\x89PNG", "a picture", kGiveText},
    {"\xFF\xD8\xFF", "a picture", kGiveText},
    {"PAR1\x15", "a Parquet file", "export it as CSV"},
    {"SQLite format 3\0"sv, "an SQLite database", "export it as CSV"},
    {"LPKSHHRH", "a journal of systemd", "give the output of `journalctl --file` on it"},
    {"\177ELF", "a program", "check that this is the file that you meant"},
    {"\x1F\x8B", "compressed with gzip", "unpack it first"},
    {"1AY&SY", "compressed with bzip2", kUnpack, "BZh", 4},
    {"\3757zXZ", "compressed with xz", kUnpack},
    {"\x28\xB5\x2F\xFD", "compressed with zstd", kUnpack},
    {"7z\xBC\xAF", "a 7-Zip archive", kUnpack},
    {"ustar", "a tar archive", "unpack it first", "\0\0"sv, 257},
});

// Without a branch, so that the compiler can take many bytes at once.
bool is_plain_ascii(std::string_view text) {
  unsigned char odd = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    odd |= static_cast<unsigned char>(byte >= 0x80) | static_cast<unsigned char>(byte == 0x1B);
  }
  return odd == 0;
}

// Of the UTF-8 character beyond ASCII that `text` begins with, or 0. The ranges are RFC 3629's.
size_t character_size(std::string_view text) {
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
  const unsigned lead = byte(0);
  const size_t size = 2 + static_cast<size_t>(lead >= 0xE0) + static_cast<size_t>(lead >= 0xF0);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return 0;
  for (size_t at = 1; at < size; ++at) {
    if ((byte(at) & 0xC0U) != 0x80U) return 0;
  }
  const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
  const bool unassignable = (lead == 0xED && byte(1) > 0x9F) || (lead == 0xF4 && byte(1) > 0x8F);
  return overlong || unassignable ? 0 : size;
}

// The next Escape, byte order mark or stray byte, or the end.
size_t next_oddity(std::string_view text, size_t at) {
  constexpr size_t kStride = 64;  // fixed, or the compiler takes one byte at a time
  while (at < text.size()) {
    if (at + kStride <= text.size() && is_plain_ascii({text.data() + at, kStride})) {
      at += kStride;
      continue;
    }
    for (const size_t end = std::min(at + kStride, text.size()); at < end;) {
      const size_t size = is_plain_ascii(text.substr(at, 1)) ? 1 : character_size(text.substr(at));
      if (size == 0 || (size == 3 && text.substr(at, 3) == kByteOrderMark)) return at;
      at += size;
    }
  }
  return text.size();
}

// Of the code of ECMA-48 that `text` begins with: a colour, a cursor's move or a window's title.
// 0 if it is none.
size_t terminal_code_size(std::string_view text) {
  if (text.starts_with("\x1b(B")) return 3;
  if (text.starts_with("\x1b[")) {
    const size_t end = text.find_first_not_of("0123456789;:?", 2);
    return end != kNone && text[end] >= '@' && text[end] <= '~' ? end + 1 : 0;
  }
  const size_t end = text.starts_with("\x1b]") ? text.find_first_of("\a\x1b\n\r", 2) : kNone;
  if (end == kNone) return 0;
  if (text[end] == '\a') return end + 1;
  return text.substr(end, 2) == "\x1b\\" ? end + 2 : 0;
}

void append_windows_1252(unsigned char byte, std::string& out) {
  // Where it differs from Latin-1.
  constexpr std::array<std::string_view, 32> kFrom80 = {
      "€", "?", "‚", "ƒ", "„", "…", "†", "‡", "ˆ", "‰", "Š", "‹", "Œ", "?", "Ž", "?",
      "?", "‘", "’", "“", "”", "•", "–", "—", "˜", "™", "š", "›", "œ", "?", "ž", "Ÿ"};
  if (byte < 0xA0) {
    out += kFrom80[byte - 0x80];
  } else {
    out += static_cast<char>(0xC0U | (byte >> 6U));
    out += static_cast<char>(0x80U | (byte & 0x3FU));
  }
}

void mend_characters(std::string& text) {
  size_t at = next_oddity(text, 0);
  if (at == text.size()) return;
  std::string out = text.substr(0, at);
  while (at < text.size()) {
    const std::string_view rest = std::string_view(text).substr(at);
    size_t size = rest.starts_with(kByteOrderMark) ? 3 : terminal_code_size(rest);
    if (size == 0) {
      size = 1;
      if (rest.front() == '\x1b') {
        out += rest.front();
      } else {
        append_windows_1252(static_cast<unsigned char>(rest.front()), out);
      }
    }
    const size_t next = next_oddity(text, at + size);
    out.append(text, at + size, next - at - size);
    at = next;
  }
  text = std::move(out);
}

// Text that was converted twice has CR CR LF.
void end_lines_with_lf(std::string& text) {
  size_t kept = text.find('\r');
  for (size_t at = kept; at < text.size();) {
    const size_t after = std::min(text.find_first_not_of('\r', at), text.size());
    const size_t next = std::min(text.find('\r', after), text.size());
    if (after == text.size() || text[after] != '\n') {
      std::memset(&text[kept], '\n', after - at);
      kept += after - at;
    }
    std::memmove(&text[kept], &text[after], next - after);
    kept += next - after;
    at = next;
  }
  if (kept != kNone) text.resize(kept);
}

}  // namespace

std::optional<Finding> known_binary(const std::string& name, std::string_view start) {
  for (const BinaryFormat& format : kBinaryFormats) {
    if (!start.substr(std::min(format.offset, start.size())).starts_with(format.signature) ||
        start.find(format.holding) == kNone) {
      continue;
    }
    return Finding{.code = "not-text",
                   .subject = name,
                   .message = fmt::format("`{}` is {}", name, format.what),
                   .remedy = std::string(format.remedy)};
  }
  return std::nullopt;
}

const char* wide_encoding_of(std::string_view start) {
  // UTF-32LE comes first because UTF-16LE's mark is its prefix.
  if (start.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, UTF-16 shows in the zero byte of a first character that is ASCII.
  if (start.size() < 2 || (start[0] == '\0') == (start[1] == '\0')) return nullptr;
  return start[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
}

void clean_text(std::string& text) {
  mend_characters(text);
  end_lines_with_lf(text);
}

}  // namespace railyard
