#include "readers/pasted_line.h"

#include <algorithm>

#include "base/text.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestLabel = 256;

// In `shape`, 9 is a digit, _ is a digit or a space, A and a are letters, and T may be a space.
bool take_shape(std::string_view& text, std::string_view shape) {
  const auto fits = [](char wanted, char c) {
    if (wanted == '9' || wanted == '_') return is_digit(c) || (wanted == '_' && c == ' ');
    if (wanted == 'A' || wanted == 'a') return c >= wanted && c <= wanted + ('z' - 'a');
    return c == wanted || (wanted == 'T' && c == ' ');
  };
  if (!std::ranges::equal(shape, text.substr(0, shape.size()), fits)) return false;
  text.remove_prefix(shape.size());
  return true;
}

bool take_any_shape(std::string_view& text, std::initializer_list<std::string_view> shapes) {
  return std::ranges::any_of(shapes, [&](std::string_view each) { return take_shape(text, each); });
}

}  // namespace

std::string_view without_time_stamp(std::string_view line) {
  constexpr size_t kLastColon = 14;  // in `[2027-03-01T14:`
  if (line.substr(0, kLastColon + 1).find(':') == kNone) return line;
  std::string_view rest = line;
  const bool bracketed = take_shape(rest, "[");
  take_any_shape(rest, {"9999-99-99T", "Aaa _9 "});
  if (!take_shape(rest, "99:99:99")) return line;
  if (take_any_shape(rest, {".9", ",9"}))
    rest.remove_prefix(std::min(rest.find_first_not_of("0123456789"), rest.size()));
  take_any_shape(rest, {"Z", "+99:99", "-99:99", "+9999", "-9999"});
  if (bracketed && !take_shape(rest, "]")) return line;
  return rest.empty() || take_shape(rest, " ") ? rest : line;
}

LabelledLine split_label(std::string_view line) {
  line = without_time_stamp(line);
  const size_t start = std::min(line.find_first_not_of(" \t"), line.size());
  const std::string_view head = line.substr(start, kLongestLabel);
  if (head.starts_with('[')) {
    // `[1,3]<stdout>:` is rank 3.
    const size_t stream = head.find("]<std");
    const size_t end = head.find(">:", stream);
    const size_t comma = head.rfind(',', stream);
    if (end == kNone || comma == kNone) return {{}, line};
    return {head.substr(comma + 1, stream - comma - 1), line.substr(start + end + 2), start > 0};
  }
  const size_t colon = head.find(':');
  if (colon == kNone) return {{}, line};
  const std::string_view rest = line.substr(start + colon + 1);
  const bool spaced = rest.starts_with(' ') || rest.starts_with('\t');
  if ((!spaced && !rest.empty()) || !is_host_name(head.substr(0, colon))) return {{}, line};
  return {head.substr(0, colon), rest.substr(spaced ? 1 : 0), start > 0};
}

bool is_prompt(std::string_view line) {
  if (line.starts_with("$ ") || line.starts_with("PS C:\\")) return true;
  const std::string_view head = line.substr(0, kLongestLabel);
  const size_t sign = head.find_first_of("$#%|,;\t");
  if (sign == kNone || std::string_view("$#%").find(head[sign]) == kNone) return false;
  const std::string_view rest = trim(line.substr(sign + 1));
  if (rest.empty()) return head[sign] != '%' || head.find('@') < sign;
  return head.find('@') < sign && line[sign + 1] == ' ';
}

}  // namespace railyard
