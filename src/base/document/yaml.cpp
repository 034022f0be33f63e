#include "base/document/yaml.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_set>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include "base/document/json.h"
#include "base/document/tree_builder.h"
#include "base/encoding.h"
#include "base/text.h"

namespace railyard {
namespace {

Location location_of(const Source& source, const YAML::Mark& mark, size_t length = 1) {
  return {source, mark.line + 1, mark.column + 1, static_cast<int>(length)};
}

// In `[8, 1,024]`, YAML ends a number at the comma of its thousands. The leading zero gives that
// away, and so does a space after only some of the commas. `[64,128]` is taken as it stands.
void refuse_split_number(const Value& list) {
  const auto digits = [](const Value& item) {
    const std::string text = item.is_scalar() ? item.text() : "";
    return std::ranges::all_of(text, is_digit) ? text : "";
  };
  const auto gap_before = [&](size_t i) {
    const Location& last = list.items()[i - 1].location();
    const Location& next = list.items()[i].location();
    return next.line == last.line ? next.column - last.column - last.length : 0;
  };
  bool spaced = false;
  for (size_t i = 1; i < list.items().size(); ++i) spaced = spaced || gap_before(i) > 1;
  for (size_t i = 1; i < list.items().size(); ++i) {
    if (gap_before(i) != 1) continue;
    const std::string high = digits(list.items()[i - 1]);
    const std::string low = digits(list.items()[i]);
    if (high.empty() || high.size() > 3 || high[0] == '0' || low.size() != 3) continue;
    if (low[0] != '0' && !spaced) continue;
    throw TreeBuilder::Refusal{
        {.code = "ambiguous-number",
         .message = fmt::format("in a list, `{},{}` would be two numbers", high, low),
         .remedy = fmt::format("write `{0}{1}` for one, or `{0}, {1}` for two", high, low),
         .location = list.items()[i].location()}};
  }
}

// Events, not yaml-cpp's own tree, so that an alias bomb is counted before it is expanded.
class Events final : public YAML::EventHandler {
 public:
  explicit Events(Source source) : source_(std::move(source)) {}

  Result<Value> finish() && { return std::move(tree_).finish(); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(Value(), location_of(source_, mark), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) throw YAML::ParserException(mark, "an alias refers to itself");
    add(target->second, location_of(source_, mark), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const bool plain = tag == "?";
    add(plain ? Value::plain(text) : Value(text),
        location_of(source_, mark, text.size() + (plain ? 0 : 2)), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::list(), mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::map(), mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  void add(Value value, Location location, YAML::anchor_t anchor) {
    value.set_location(std::move(location));
    remember(anchor, tree_.add(std::move(value)));
  }

  void open(Value container, const YAML::Mark& mark, YAML::anchor_t anchor) {
    tree_.open(std::move(container), location_of(source_, mark));
    open_anchors_.push_back(anchor);
  }

  void close() {
    const Value& closed = tree_.close();
    refuse_split_number(closed);
    remember(open_anchors_.back(), closed);
    open_anchors_.pop_back();
  }

  void remember(YAML::anchor_t anchor, const Value& value) {
    if (anchor == YAML::NullAnchor) return;
    // Anchors within anchors are each a copy, so they have a limit of their own.
    anchored_.add(value);
    anchors_[anchor] = value;
  }

  Source source_;
  TreeBuilder tree_;
  TreeBuilder anchored_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::vector<YAML::anchor_t> open_anchors_;
};

// Replaces each `<<` key by those entries of the maps it names that are not given beside it.
Value with_merges(const Value& value) {
  if (value.is_scalar()) return value;
  Value out = value.is_list() ? Value::list() : Value::map();
  out.set_location(value.location());
  for (const Value& item : value.items()) out.push(with_merges(item));
  std::vector<Value> inherited;
  for (const auto& [key, entry, at] : value.entries()) {
    Value resolved = with_merges(entry);
    if (key == "<<" && !resolved.is_scalar()) {
      inherited = resolved.is_list() ? resolved.items() : std::vector{resolved};
    } else {
      out.add({key, std::move(resolved), at});
    }
  }
  if (inherited.empty()) return out;
  std::unordered_set<std::string> keys;
  for (const Value::Entry& entry : out.entries()) keys.insert(entry.key);
  for (const Value& parent : inherited) {
    for (const Value::Entry& entry : parent.entries()) {
      if (keys.insert(entry.key).second) out.add(entry);
    }
  }
  return out;
}

tl::unexpected<Findings> syntax_error(Location at, const std::string& cause, std::string remedy) {
  return fail({.code = "yaml-syntax",
               .subject = at.source->name,
               .message = "this is not valid YAML: " + cause,
               .remedy = std::move(remedy),
               .location = std::move(at)});
}

// yaml-cpp reads a line indented with a tab as if it were not indented, which moves keys.
std::optional<Location> find_tab_indent(const Source& source) {
  int number = 0;
  for (const std::string_view line : split(source->text, '\n')) {
    ++number;
    const size_t content = line.find_first_not_of(" \t");
    if (content != std::string_view::npos && line[content] != '#' && line.starts_with('\t')) {
      return Location{source, number, 1};
    }
  }
  return std::nullopt;
}

// yaml-cpp holds 250 bytes for each open bracket before it reports the first. Brackets in quotes
// and comments are counted too, so the bound is far above `kMaxNesting`.
void refuse_endless_brackets(const Source& source) {
  constexpr int kMostOpen = 1000;
  Location at{source, 1};
  int open = 0;
  for (const char c : source->text) {
    if (c == '\n') ++at.line;
    if (c == '[' || c == '{') ++open;
    if ((c == ']' || c == '}') && open > 0) --open;
    if (open > kMostOpen) throw TreeBuilder::too_deep(at);
  }
}

Result<Value> parse_documents(const Source& source) {
  refuse_endless_brackets(source);
  std::istringstream stream(source->text);
  YAML::Parser parser(stream);
  Value only;
  only.set_location({source});
  // A stray `,` makes yaml-cpp 0.7 return empty documents for ever, so their number is bounded.
  for (int documents = 0; documents < kMaxNesting; ++documents) {
    Events events(source);
    if (!parser.HandleNextDocument(events)) return only;
    Result<Value> next = std::move(events).finish();
    if (!next) return next;
    if (next->is_null()) continue;
    if (!only.is_null()) {
      return syntax_error(next->location(), "a second document begins here",
                          "keep one document in a file");
    }
    only = source->text.find("<<") == std::string::npos ? std::move(*next) : with_merges(*next);
  }
  return syntax_error({source}, "stray punctuation outside any key", "look for a lone `,`");
}

// Text copied from a web page or a chat brings no-break spaces and a Markdown fence with it. The
// fence's lines become comments, so that the others keep their numbers.
Source without_paste_marks(const Source& source) {
  std::string text = replace_all(source->text, "\u00a0", " ");
  if (trim(text).starts_with("```")) text = replace_all('\n' + text, "\n```", "\n#```").substr(1);
  return text == source->text ? source : make_source(source->name, std::move(text));
}

}  // namespace

Result<Value> parse_yaml(const Source& source) {
  const std::string_view text = trim(source->text);
  if (text.starts_with('{') || text.starts_with("//") || text.starts_with("/*")) {
    Result<Value> json = parse_json(source);
    const bool may_be_flow_yaml = !json && json.error().front().code == "json-syntax" &&
                                  !lower(source->name).ends_with(".json");
    if (!may_be_flow_yaml) return json;
  } else if (const std::optional<Location> tab = find_tab_indent(source)) {
    return syntax_error(*tab, "the line is indented with a tab", "indent with spaces");
  }
  try {
    return parse_documents(without_paste_marks(source));
  } catch (const TreeBuilder::Refusal& refusal) {
    return fail(refusal.finding);
  } catch (const YAML::Exception& error) {
    return syntax_error(location_of(source, error.mark), error.msg,
                        "check the indentation, colons, quotes and brackets here and just above");
  }
}

}  // namespace railyard
