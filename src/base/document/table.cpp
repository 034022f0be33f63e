#include "base/document/table.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/document/decimal_marks.h"
#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"

namespace railyard {
namespace {

constexpr int kMaxTitleLines = 50;
constexpr size_t kLongestHead = 1 << 20;  // bytes of titles and header
// A wrong column repeats its error on every row.
constexpr size_t kMostRowErrors = 20;
constexpr size_t kMostColumns = 20'000;  // a spreadsheet has 16,384

struct Cell {
  std::string text;
  int line = 0;
  int column = 0;
  int length = 0;
};
using Record = std::vector<Cell>;

// Splits text into records by RFC 4180, allowing spaces around quotes.
class Scanner {
 public:
  Scanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  // To a longer text with the same start.
  void extend(std::string_view text) { text_ = text; }

  bool done() const { return at_ >= text_.size(); }
  char separator() const { return separator_; }
  // The cell whose opening quote was never closed, if the text ended inside one.
  const std::optional<Cell>& unclosed() const { return unclosed_; }

  Record next() {
    Record record;
    do {
      record.push_back(next_cell());
    } while (!done() && text_[at_++] == separator_ && record.size() <= kMostColumns);
    ++line_;
    line_start_ = at_;
    return record;
  }

 private:
  Cell next_cell() {
    while (!done() && text_[at_] == ' ') ++at_;
    const size_t start = at_;
    Cell cell{"", line_, static_cast<int>(start - line_start_) + 1};
    if (!done() && text_[at_] == '"') take_quoted(cell);
    const size_t bare = at_;
    while (!done() && text_[at_] != separator_ && text_[at_] != '\n') ++at_;
    cell.text += text_.substr(bare, at_ - bare);
    if (const std::string_view core = trim(cell.text); core.size() < cell.text.size())
      cell.text = std::string(core);
    cell.length = static_cast<int>(at_ - start);
    return cell;
  }

  void take_quoted(Cell& cell) {
    for (++at_; !done(); ++at_) {
      if (text_[at_] == '"') {
        ++at_;
        if (done() || text_[at_] != '"') return;  // a doubled quote stands for one
      }
      if (text_[at_] == '\n') {
        ++line_;
        line_start_ = at_ + 1;
      }
      cell.text += text_[at_];
    }
    unclosed_ = cell;
  }

  std::string_view text_;
  char separator_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  int line_ = 1;
  std::optional<Cell> unclosed_;
};

struct Header {
  Scanner rest;  // stands just after the header
  Record cells;
  std::vector<std::string> names;
  int matches = -1;
};

std::vector<std::string> names_of(const Record& record) {
  std::vector<std::string> names;
  for (const Cell& cell : record) names.push_back(name_key(cell.text));
  return names;
}

// The line and separator under which the most required columns appear.
Header find_header(std::string_view text, const std::vector<std::string>& required) {
  Header best{Scanner(text, ','), {}, {}};
  for (const char separator : {',', ';', '\t', '|'}) {
    Scanner scanner(text.substr(0, kLongestHead), separator);
    for (int tried = 0; tried < kMaxTitleLines && !scanner.done(); ++tried) {
      Record record = scanner.next();
      std::vector<std::string> names = names_of(record);
      const auto matches = std::ranges::count_if(required, [&](const std::string& name) {
        return std::ranges::find(names, name) != names.end();
      });
      if (matches > best.matches) {
        best = {scanner, std::move(record), std::move(names), static_cast<int>(matches)};
      }
    }
  }
  best.rest.extend(text);
  return best;
}

Finding problem(const Source& source, const Cell& cell, std::string code, std::string message,
                std::string remedy) {
  return {.code = std::move(code),
          .subject = source->name,
          .message = std::move(message),
          .remedy = std::move(remedy),
          .location = {source, cell.line, cell.column, cell.length}};
}

Findings check_header(const Source& source, const Header& header,
                      const std::vector<std::string>& required) {
  if (header.matches <= 0) {
    return {problem(source, {}, "no-header", "no line of the file names the expected columns",
                    "start it with a header that has " + join(required, ", "))};
  }
  Findings findings;
  std::set<std::string> seen;
  std::vector<std::string> others;
  for (size_t i = 0; i < header.names.size(); ++i) {
    const std::string& name = header.names[i];
    if (std::ranges::find(required, name) == required.end()) others.push_back(name);
    if (name.empty() || seen.insert(name).second) continue;
    findings.push_back(problem(source, header.cells[i], "duplicate-column",
                               fmt::format("the column `{}` appears twice", abbreviate(name)),
                               "keep one of them"));
  }
  for (const std::string& name : required) {
    if (seen.contains(name)) continue;
    const std::optional<std::string> near = closest_name(name, others);
    findings.push_back(
        problem(source, header.cells.front(), "missing-column",
                fmt::format("the header has no column `{}`", name),
                near ? fmt::format("add it, or rename `{}` if that is meant", *near) : "add it"));
  }
  return findings;
}

// A spreadsheet's `#N/A`, `#REF!` or `#NAME?` is no comment, and its row must not be lost.
bool is_comment(const Record& record) {
  const std::string& first = record.front().text;
  if (!first.starts_with('#')) return first.starts_with("```");
  const bool is_error = first == "#N/A" || (first.find(' ') == first.npos &&
                                            (first.ends_with('!') || first.ends_with('?')));
  return !is_error || record.size() == 1;
}

bool is_data(const Record& record, const Header& header) {
  const std::string& first = record.front().text;
  if (is_comment(record)) return false;
  // Markdown and databases rule the header off.
  const auto has_content = [](const Cell& cell) {
    return !cell.text.empty() && (cell.text.find("--") == std::string::npos ||
                                  cell.text.find_first_not_of("-:+") != std::string::npos);
  };
  return std::ranges::any_of(record, has_content) &&
         (name_key(first) != header.names.front() || names_of(record) != header.names);
}

DecimalMarks marks_in(std::string_view text, const Header& header, size_t most_cells) {
  Scanner rest = header.rest;
  DecimalMarks marks(rest.separator(), header.names.size());
  const bool can_have_commas = text.find(rest.separator() == ',' ? '"' : ',') != text.npos;
  if (!can_have_commas && (rest.separator() != ';' || text.find('.') == text.npos)) return marks;
  for (size_t cells = 0; !rest.done() && cells <= most_cells;) {
    const Record record = rest.next();
    cells += record.size();
    if (is_comment(record)) continue;
    for (size_t i = 0; i < std::min(record.size(), header.names.size()); ++i)
      marks.learn(i, record[i].text);
  }
  return marks;
}

Value to_row(const Source& source, const Header& header, Record& record, const DecimalMarks& marks,
             Findings& findings) {
  Value row = Value::map();
  row.set_location({source, record.front().line, 1, record.front().length});
  for (size_t i = 0; i < record.size(); ++i) {
    Cell& cell = record[i];
    if (cell.text.empty()) continue;
    if (i >= header.names.size()) {
      findings.push_back(problem(
          source, cell, "extra-cell",
          fmt::format("the row has {} cells and the header {}", record.size(), header.names.size()),
          "put quotes around a cell that holds the separator"));
      break;
    }
    if (header.names[i].empty()) continue;
    if (!marks.settle(i, cell.text)) {
      findings.push_back(problem(
          source, cell, "ambiguous-number",
          fmt::format("`{}` could have decimals or thousands, and the other numbers do not tell",
                      cell.text),
          fmt::format("write `{}` for thousands, or `{}0` for decimals",
                      replace_all(replace_all(cell.text, ",", ""), ".", ""), cell.text)));
    }
    Value value = Value::plain(std::move(cell.text));
    const Location at{source, cell.line, cell.column, cell.length};
    value.set_location(at);
    row.add({header.names[i], std::move(value), at});
  }
  return row;
}

}  // namespace

Result<void> for_each_row(const Source& source, const std::vector<std::string>& required,
                          size_t most_cells, const RowVisitor& visit) {
  Header header = find_header(source->text, required);
  Findings findings = check_header(source, header, required);
  if (!findings.empty()) return fail(std::move(findings));

  const DecimalMarks marks = marks_in(source->text, header, most_cells);
  for (size_t cells = 0; !header.rest.done() && findings.size() < kMostRowErrors;) {
    Record record = header.rest.next();
    if (const std::optional<Cell>& cell = header.rest.unclosed()) {
      return fail(problem(source, *cell, "unclosed-quote", "this quote is never closed",
                          "close it, or check that the file is whole"));
    }
    const bool data = is_data(record, header);
    cells += data ? record.size() : 1;
    if (cells > most_cells || record.size() > kMostColumns) {
      return fail(
          problem(source, record.front(), "table-too-large",
                  "the table passes the limit of " +
                      (cells > most_cells ? counted(static_cast<int64_t>(most_cells), "cell")
                                          : counted(kMostColumns, "column")),
                  "split it into several files"));
    }
    if (data) visit(to_row(source, header, record, marks, findings), findings);
  }
  if (!findings.empty()) return fail(std::move(findings));
  return {};
}

Result<std::vector<Value>> parse_table(const Source& source,
                                       const std::vector<std::string>& required) {
  std::vector<Value> rows;
  return for_each_row(source, required, kMaxTableCells,
                      [&](Value row, Findings& /*errors*/) { rows.push_back(std::move(row)); })
      .map([&] { return std::move(rows); });
}

}  // namespace railyard
