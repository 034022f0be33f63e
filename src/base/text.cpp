#include "base/text.h"

#include <algorithm>
#include <array>

#include "base/characters.h"

namespace railyard {
namespace {

constexpr std::array<std::string_view, 6> kSpaces = {" ", "\t", "\n", "\r", "\u00a0", "\u202f"};

}  // namespace

std::string_view trim(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) out += separator;
    out += parts[i];
  }
  return out;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  size_t found = text.find(from);
  if (from.empty() || found == std::string::npos) return text;
  std::string out;
  size_t done = 0;
  for (; found != std::string::npos; found = text.find(from, done)) {
    out.append(text, done, found - done).append(to);
    done = found + from.size();
  }
  return out.append(text, done);
}

std::string list_in_words(const std::vector<std::string>& parts, std::string_view conjunction) {
  if (parts.size() < 2) return join(parts, "");
  return join({parts.begin(), parts.end() - 1}, ", ") + " " + std::string(conjunction) + " " +
         parts.back();
}

std::string name_key(std::string_view name) {
  std::string key = lower(trim(name));
  std::ranges::replace_if(key, [](char c) { return c == '-' || c == ' '; }, '_');
  return key;
}

// A terminal gives two columns to the characters from U+3000 to U+D7FF, which are Chinese, Japanese
// and Korean, and to emoji and the others past U+FFFF.
int display_width(std::string_view text) {
  const auto opens_wide = [](unsigned char c) { return (c >= 0xE3 && c <= 0xED) || c >= 0xF0; };
  return character_count(text) + static_cast<int>(std::ranges::count_if(text, opens_wide));
}

size_t character_start(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && is_continuation(text[offset])) --offset;
  return offset;
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    // U+0080 to U+009F are controls too; a terminal reads U+009B as ESC [.
    if (byte >= 0x80 && byte < 0xA0 && out.ends_with('\xC2')) {
      out.back() = '?';
    } else if (c == '\t' || c == '\n') {
      out += ' ';
    } else {
      out += byte < 0x20 || byte == 0x7f ? '?' : c;
    }
  }
  return out;
}

std::string abbreviate(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return printable(text);
  return printable(text.substr(0, character_start(text, max_bytes))) + "...";
}

std::string wrap(std::string_view text, int width, std::string_view indent) {
  std::string out;
  int used = -1;
  for (const std::string_view word : split(text, ' ')) {
    if (used > display_width(indent) && used + 1 + display_width(word) > width) {
      out.append("\n").append(indent);
      used = display_width(indent);
    } else if (++used > 0) {
      out += ' ';
    }
    out += word;
    used += display_width(word);
  }
  return out;
}

}  // namespace railyard
