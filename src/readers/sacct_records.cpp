#include "readers/sacct_records.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

using Texts = std::vector<std::string_view>;

constexpr int kMostTitleLines = 200;  // a login's banner
constexpr size_t kMostColumns = 1000;
constexpr int kMostLinesInRecord = 200;
constexpr size_t kLongestRecord = 4 << 20;
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ \"";
constexpr std::string_view kExport =
    "export with `sacct --allusers --allocations --parsable2 "
    "--format=JobID,JobName,Account,User,State,Submit,Start,ElapsedRaw,AllocTRES`";

std::string_view line_at(std::string_view text, size_t offset) {
  return text.substr(offset, text.find('\n', offset) - offset);
}

// A spreadsheet that saved the file again has put quotes round fields that hold the delimiter.
void split_fields(std::string_view record, std::string_view delimiter, Texts& fields) {
  fields.clear();
  while (true) {
    size_t from = 0;
    if (record.starts_with('"') && !delimiter.starts_with('|')) {
      while ((from = record.find('"', from + 1)) != std::string_view::npos &&
             record.substr(from + 1).starts_with('"')) {
        ++from;
      }
    }
    const size_t end = record.find(delimiter, from);
    std::string_view field = trim(record.substr(0, end));
    if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"')) {
      field = field.substr(1, field.size() - 2);
    }
    fields.push_back(field);
    if (end == std::string_view::npos) return;
    record.remove_prefix(end + delimiter.size());
  }
}

void cut_fields(std::string_view line, const std::vector<size_t>& starts, Texts& fields) {
  fields.clear();
  for (size_t i = 0; i < starts.size(); ++i) {
    const size_t width = i + 1 < starts.size() ? starts[i + 1] - starts[i] : std::string_view::npos;
    fields.push_back(trim(line.substr(std::min(starts[i], line.size()), width)));
  }
}

std::vector<size_t> dash_starts(std::string_view line) {
  std::vector<size_t> starts;
  if (line.find_first_not_of("- ") != std::string_view::npos) return starts;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '-' && (i == 0 || line[i - 1] == ' ')) starts.push_back(i);
  }
  return starts;
}

// What follows the first name. A run of one character is that character, between empty fields.
std::string delimiter_of(std::string_view line) {
  const size_t start = std::min(line.find_first_not_of(kNameCharacters), line.size());
  const std::string_view run =
      line.substr(start, line.find_first_of(kNameCharacters, start) - start);
  return std::string(run.substr(0, run.empty() ? 0 : run.find(run.front(), 1)));
}

// Whatever its case, spaces and underscores.
std::string column_key(std::string_view name) {
  std::string key = lower(trim(name));
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  return key;
}

std::optional<SacctTable> header_at(std::string_view text, size_t offset, int line_number) {
  const std::string_view line = line_at(text, offset);
  if (line.size() > kLongestRecord) return std::nullopt;
  SacctTable table{.first_line = line_number + 1};
  Texts names;
  table.starts = dash_starts(line_at(text, std::min(offset + line.size() + 1, text.size())));
  if (table.starts.size() > 1) {
    cut_fields(line, table.starts, names);
  } else if (table.delimiter = delimiter_of(line); !table.delimiter.empty()) {
    split_fields(line, table.delimiter, names);
  }
  if (names.size() > kMostColumns) return std::nullopt;
  for (const std::string_view name : names) table.columns.push_back(column_key(name));
  if (!table.column({"jobid", "jobidraw"})) return std::nullopt;
  return table;
}

bool is_filler(std::string_view line, const Texts& fields, const SacctTable& table) {
  const auto same = [](std::string_view field, const std::string& name) {
    return field.size() >= name.size() && column_key(field) == name;
  };
  return std::ranges::all_of(fields, &std::string_view::empty) || line.starts_with("```") ||
         line.starts_with('#') || is_prompt(line) || line.starts_with("sacct: ") ||
         !dash_starts(line).empty() || std::ranges::equal(fields, table.columns, same);
}

// Gives the record as many fields as there are columns, if it can.
bool absorb_surplus(Texts& fields, const SacctTable& table) {
  const size_t columns = table.columns.size();
  if (fields.size() == columns + 1 && fields.back().empty()) fields.pop_back();  // --parsable
  const std::optional<size_t> text =
      table.column({"submitline", "jobname", "constraints", "comment"});
  if (fields.size() > columns && text) {
    const auto after = fields.begin() + static_cast<ptrdiff_t>(*text) + 1;
    fields.erase(after, after + static_cast<ptrdiff_t>(fields.size() - columns));
  }
  return fields.size() == columns;
}

}  // namespace

std::optional<size_t> SacctTable::column(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(columns, name);
    if (found != columns.end()) return found - columns.begin();
  }
  return std::nullopt;
}

std::optional<SacctTable> find_sacct_header(std::string_view head) {
  size_t offset = 0;
  for (int line = 1; line <= kMostTitleLines && offset < head.size(); ++line) {
    if (std::optional<SacctTable> table = header_at(head, offset, line)) return table;
    offset += line_at(head, offset).size() + 1;
  }
  return std::nullopt;
}

Result<SacctTable> find_sacct_table(const Source& source, std::string_view head,
                                    const std::vector<std::string>& columns) {
  if (std::optional<SacctTable> table = find_sacct_header(head)) return std::move(*table);
  if (columns.empty()) {
    return fail(
        {.code = "not-sacct",
         .subject = source->name,
         .message = "no line near the top is a header of sacct, with a `JobID` column",
         .remedy = fmt::format("name the `columns` of a file without a header, or {}", kExport),
         .location = {source}});
  }
  const size_t bar = head.find('|');
  SacctTable table{.delimiter =
                       bar == std::string_view::npos ? "," : delimiter_of(line_at(head, bar))};
  for (const std::string& name : columns) table.columns.push_back(column_key(name));
  return table;
}

Result<void> for_each_sacct_record(const Source& source, const SacctTable& table,
                                   const SacctLines& next_line, const SacctVisitor& visit) {
  Texts fields;
  std::string record;
  std::string_view text;
  int lines = 1;  // of the last record
  for (int line = 1; next_line(text); line += lines) {
    if (line < table.first_line) continue;
    if (text.size() > kLongestRecord) {
      return fail({.code = "line-too-long",
                   .subject = source->name,
                   .message = "this line is too long to be a record of sacct",
                   .remedy = std::string(kExport),
                   .location = {source, line}});
    }
    record = text;
    lines = 1;
    if (table.delimiter.empty()) {
      cut_fields(record, table.starts, fields);
    } else {
      split_fields(record, table.delimiter, fields);
    }
    const bool filler = is_filler(record, fields, table);
    const size_t on_first_line = fields.size();
    for (; !filler && fields.size() < table.columns.size() && lines < kMostLinesInRecord &&
           next_line(text) && record.size() + text.size() < kLongestRecord;
         ++lines) {
      record.append(1, '\n').append(text);
      split_fields(record, table.delimiter, fields);
    }
    if (filler) continue;
    // A short line that swallowed a whole record was cut short, and has no line break in a field.
    const bool swallowed = lines > 1 && fields.size() - on_first_line + 1 >= table.columns.size();
    if (swallowed || !absorb_surplus(fields, table)) {
      return fail({.code = "bad-line",
                   .subject = source->name,
                   .message = fmt::format("this record has {} fields, and there are {} columns",
                                          on_first_line, table.columns.size()),
                   .remedy = fmt::format("the file may be cut short; {}", kExport),
                   .location = {source, line, 1}});
    }
    if (Result<void> visited = visit(fields, line); !visited) return visited;
  }
  return {};
}

}  // namespace railyard
