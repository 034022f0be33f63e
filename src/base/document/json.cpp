#include "base/document/json.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <nlohmann/json.hpp>

#include "base/characters.h"
#include "base/document/large_json.h"
#include "base/document/tree_builder.h"
#include "base/text.h"

namespace railyard {
namespace {

using Json = nlohmann::ordered_json;

// The offset just after the comment that starts at `at`, or `at` if there is no whole one.
size_t comment_end(std::string_view text, size_t at) {
  if (text.substr(at, 2) == "//") return std::min(text.find('\n', at), text.size());
  const size_t close =
      text.substr(at, 2) == "/*" ? text.find("*/", at + 2) : std::string_view::npos;
  return close == std::string_view::npos ? at : close + 2;
}

size_t non_finite_length(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

// Of what comes with text that is copied from a web page or a chat: a no-break space, or the line
// of a Markdown fence.
size_t paste_mark_length(std::string_view text) {
  if (text.starts_with("```")) return std::min(text.find('\n'), text.size());
  return text.starts_with("\u00a0") ? 2 : 0;
}

// Overwrites comments and the marks of pasting with spaces, and Python's non-finite numbers with
// `""` and spaces, so that no offset moves.
std::string as_strict_json(std::string text) {
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (text[i] == '\\') ++i;
    } else if (text[i] == '/') {
      const size_t length = comment_end(text, i) - i;
      if (length == 0) break;  // the parser will stop here
      text.replace(i, length, length, ' ');
    } else if (const size_t mark = paste_mark_length(std::string_view(text).substr(i))) {
      text.replace(i, mark, mark, ' ');
    } else if (const size_t length = non_finite_length(std::string_view(text).substr(i))) {
      text.replace(i, length, "\"\"" + std::string(length - 2, ' '));
      ++i;
    }
  }
  return text;
}

// `position` is just after the byte at which the parser gave up.
const char* remedy_for(std::string_view text, size_t position) {
  if (position > text.size()) return "the file is empty or cut short: fetch or save it again";
  if (trim(text).starts_with('<')) return "this is a web page or XML: download the raw file";
  if (text.starts_with("version https://git-lfs")) return "fetch the real file with `git lfs pull`";
  const std::string_view rest = text.substr(std::max<size_t>(position, 1) - 1);
  if (rest.starts_with("“") || rest.starts_with("”") || rest.starts_with('\''))
    return "use straight double quotes";
  return "check the commas, quotes and brackets here";
}

// The library's events carry no position, so it is taken from the stream that they are read from.
class Events final : public nlohmann::json_sax<Json> {
 public:
  Events(Source source, std::istringstream& stream, size_t max_values)
      : source_(std::move(source)), stream_(stream), tree_(max_values) {}

  Result<Value> finish() && {
    if (syntax_error_) return fail(*syntax_error_);
    return std::move(tree_).finish();
  }

  bool null() override { return add({}); }
  bool boolean(bool truth) override { return add(truth); }
  bool number_integer(number_integer_t number) override { return add(number); }
  bool number_unsigned(number_unsigned_t number) override { return add(number); }
  bool number_float(number_float_t number, const string_t& /*spelling*/) override {
    return add(number);
  }
  bool string(string_t& text) override { return add(std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool key(string_t& text) override { return add(std::move(text)); }
  bool start_object(size_t /*size*/) override { return open(Value::map()); }
  bool start_array(size_t /*size*/) override { return open(Value::list()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view what = error.what();
    const size_t dash = what.find(" - ");
    const std::string_view cause = what.substr(dash == std::string_view::npos ? 0 : dash + 3);

    syntax_error_ = {.code = "json-syntax",
                     .subject = source_->name,
                     .message = "this is not valid JSON: " + abbreviate(cause, 120),
                     .remedy = remedy_for(source_->text, position),
                     .location = location_at(std::max<size_t>(position, 1) - 1, 1)};
    return false;
  }

 private:
  bool add(Value value) {
    value.set_location(last_token());
    tree_.add(std::move(value));
    return true;
  }

  bool open(Value container) {
    tree_.open(std::move(container), last_token());
    return true;
  }

  bool close() {
    last_token();
    tree_.close();
    return true;
  }

  // A token starts at the first byte after the previous one that is not a separator.
  Location last_token() {
    const std::string_view text = stream_.view();
    size_t end = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    const size_t start = std::min(text.find_first_not_of(" \t\n,:", token_end_), end);
    // The parser reads one byte past a number.
    if ((is_digit(text[start]) || text[start] == '-') && !is_digit(text[end - 1])) --end;
    token_end_ = end;
    return location_at(start, end - start);
  }

  // Offsets never go back, so lines are counted once.
  Location location_at(size_t offset, size_t length) {
    const std::string& text = source_->text;
    for (; counted_ < std::min(offset, text.size()); ++counted_) {
      if (text[counted_] != '\n') continue;
      ++line_;
      line_start_ = counted_ + 1;
    }
    return {source_, line_, static_cast<int>(counted_ - line_start_) + 1, static_cast<int>(length)};
  }

  Source source_;
  std::istringstream& stream_;
  TreeBuilder tree_;
  std::optional<Finding> syntax_error_;
  size_t token_end_ = 0;
  size_t counted_ = 0;
  size_t line_start_ = 0;
  int line_ = 1;
};

Json to_library(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.is_text()) return value.text();
  if (value.is_number()) {
    const bool whole = value.is_integer() && std::abs(value.number()) < 0x1p63;
    return whole ? Json(static_cast<int64_t>(value.number())) : Json(value.number());
  }
  if (value.is_scalar()) return value.boolean();
  Json out = value.is_list() ? Json::array() : Json::object();
  for (const Value& item : value.items()) out.push_back(to_library(item));
  if (value.is_list()) return out;
  // The library's own insertion compares each key with all before it.
  auto& members = out.get_ref<Json::object_t&>();
  members.reserve(value.entries().size());
  for (const Value::Entry& entry : value.entries())
    members.emplace_back(entry.key, to_library(entry.value));
  return out;
}

// `display_column` for many findings, without a search from the file's start for each.
class Columns {
 public:
  int of(const Location& at) {
    if (!at.source || at.source->text.empty() || at.column <= 1) return std::max(at.column, 1);
    const std::string_view text = at.source->text;
    std::vector<size_t>& starts = line_starts_[at.source.get()];
    if (starts.empty()) starts.push_back(0);
    while (std::ssize(starts) <= at.line && starts.back() <= text.size())
      starts.push_back(std::min(text.find('\n', starts.back()), text.size()) + 1);
    if (std::ssize(starts) <= at.line) return 1;
    const size_t start = starts[at.line - 1];
    const size_t length = starts[at.line] - 1 - start;
    return character_count(text.substr(start, std::min<size_t>(at.column - 1, length))) + 1;
  }

 private:
  std::map<const SourceText*, std::vector<size_t>> line_starts_;
};

}  // namespace

Result<Value> parse_json(const Source& source) { return parse_large_json(source, kMaxValues); }

Result<Value> parse_large_json(const Source& source, size_t max_values) {
  std::istringstream stream(as_strict_json(source->text));
  Events events(source, stream, max_values);
  try {
    Json::sax_parse(stream, &events);
  } catch (const TreeBuilder::Refusal& refusal) {
    return fail(refusal.finding);
  }
  return std::move(events).finish();
}

std::string write_json(const Value& value) {
  return to_library(value).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Value findings_to_value(const Findings& findings) {
  Value list = Value::list();
  Columns columns;
  for (const Finding& finding : findings) {
    Value item = Value::map({{"severity", name_of(finding.severity)},
                             {"code", finding.code},
                             {"subject", finding.subject},
                             {"message", finding.message},
                             {"remedy", finding.remedy}});
    const Location& at = finding.location;
    if (at.source) item.set("file", at.source->name);
    if (at.line > 0) {
      item.set("line", at.line);
      item.set("column", columns.of(at));
    }
    list.push(std::move(item));
  }
  return list;
}

}  // namespace railyard
