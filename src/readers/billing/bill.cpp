#include "readers/billing/bill.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "readers/billing/bill_header.h"
#include "readers/open_ending.h"

namespace railyard {
namespace {

using enum BillField;

constexpr int kMostTitleLines = 50;
constexpr size_t kLongestHeader = 1 << 20;

struct HeaderPlace {
  BillKind kind;
  char separator;
  int lines_before;
};

std::optional<HeaderPlace> find_header(std::string_view head) {
  for (int before = 0; before < kMostTitleLines && !head.empty(); ++before) {
    const std::string_view line = head.substr(0, head.find('\n'));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    for (const char separator : {',', ';', '\t', '|'}) {
      if (line.size() > kLongestHeader || line.find(separator) == std::string_view::npos) continue;
      TextStream text = TextStream::of("", std::string(line));
      CsvRecords record(text, separator);
      if (const auto kind = record.next() ? kind_of_header(record) : std::nullopt)
        return HeaderPlace{*kind, separator, before};
    }
  }
  return std::nullopt;
}

// `word` is in lower case.
bool begins(std::string_view text, std::string_view word) {
  return text.size() >= word.size() &&
         std::ranges::equal(text.substr(0, word.size()), word,
                            [](char a, char b) { return (a | ' ') == b; });
}

ChargeKind kind_of_charge(std::string_view category, std::string_view commitment_status) {
  if (begins(category, "unused") || begins(commitment_status, "unused")) return ChargeKind::kUnused;
  if (category.empty() || begins(category, "usage")) return ChargeKind::kUsage;
  if (begins(category, "purchase")) return ChargeKind::kPurchase;
  if (begins(category, "tax")) return ChargeKind::kTax;
  if (begins(category, "credit")) return ChargeKind::kCredit;
  return begins(category, "refund") ? ChargeKind::kRefund : ChargeKind::kAdjustment;
}

class BillReader {
 public:
  BillReader(TextStream& text, char separator, std::optional<DateOrder> dates, Findings& warnings)
      : text_(text),
        separator_(separator),
        row_(text, separator),
        numbers_(separator),
        dates_(dates),
        warnings_(warnings) {}

  Result<void> read(const std::function<Result<void>(const Charge&)>& visit) {
    int64_t charges = 0;
    while (row_.next()) {
      if (row_.is_blank_from(0)) continue;
      error_.reset();
      if (!header_.names.empty() && read_charge()) {
        ++charges;
        if (Result<void> taken = visit(charge_); !taken) return located(std::move(taken.error()));
      } else if (Result<void> passed = read_other_row(); !passed) {
        return text_.status().and_then([&] { return passed; });
      }
    }
    if (first_bad_tags_) warn_of_tags();
    if (charges == 0 && row_.status()) {
      warnings_.push_back({Severity::kWarning, "no-charges", text_.name(),
                           "the bill has a header and no charges", "check that the file is whole",
                           row_.here()});
    }
    return row_.status();
  }

 private:
  std::string_view cell(BillField field) const { return cell_of(row_, field); }

  std::string_view cell_of(const CsvRecords& row, BillField field) const {
    const std::string_view text = row[header_[field]];
    return text.size() == 4 && begins(text, "null") ? "" : text;
  }

  tl::unexpected<Findings> located(Findings errors) const {
    for (Finding& error : errors) error.location = row_.here();
    return fail(std::move(errors));
  }

  bool reject(std::string code, std::string subject, std::string message, std::string remedy) {
    if (!error_)
      error_ = {.code = std::move(code),
                .subject = std::move(subject),
                .message = std::move(message),
                .remedy = std::move(remedy)};
    return false;
  }

  void reject_cell(BillField field, std::string_view expected, const std::string& remedy) {
    const std::string name = abbreviate(header_.names[header_[field]]);
    reject("bad-value", name,
           cell(field).empty() ? fmt::format("`{}` is empty", name)
                               : fmt::format("`{}` is `{}`, which cannot be read as {}", name,
                                             abbreviate(cell(field)), expected),
           remedy);
  }

  // Files that were joined repeat the header, and OCI's columns differ from one to the next.
  Result<void> read_other_row() {
    if (const std::optional<BillKind> kind = kind_of_header(row_)) {
      Result<BillHeader> header = read_bill_header(row_, *kind);
      if (!header) return fail(header.error());
      header_ = std::move(*header);
      if (text_.line_is_unfinished()) {
        return located({{.code = "cut-short",
                         .subject = text_.name(),
                         .message = "the file ends within its header",
                         .remedy = "export or copy it again"}});
      }
      look_ahead();
      return {};
    }
    // A whole row is no comment: a spreadsheet writes `#####` or `#VALUE!` in place of a number.
    if ((row_[0].starts_with('#') || row_[0].starts_with("```")) && !is_full() &&
        cell(kCurrency).empty())
      return {};
    if (!is_total()) return error_ ? located({*error_}) : Result<void>();
    if (!std::exchange(seen_total_, true)) {
      warnings_.push_back({Severity::kInfo, "total-row", text_.name(),
                           "this row is a total and no charge, so it and any like it are left out",
                           "", row_.here()});
    }
    return {};
  }

  bool is_total() const {
    if (!cell(kCurrency).empty() && !begins(cell(kCurrency), "total")) return false;
    for (size_t i = 0; i < row_.size(); ++i) {
      for (const char* word : {"total", "grand total", "subtotal"}) {
        if (begins(row_[i], word)) return !text_.line_is_unfinished() || is_full();
      }
    }
    return false;
  }

  bool is_full() const { return row_.size() >= header_.names.size(); }

  void look_ahead() {
    if (std::exchange(looked_ahead_, true)) return;
    TextStream ahead = TextStream::of("", std::string(text_.peek()));
    for (CsvRecords row(ahead, separator_); row.next();) {
      for (const BillField field : {kCost, kEffectiveCost, kQuantity})
        numbers_.learn(cell_of(row, field));
      for (const BillField field : {kStart, kEnd, kPeriodStart, kPeriodEnd})
        dates_.learn(cell_of(row, field));
      dates_.learn_from_period(cell_of(row, kPeriodStart), cell_of(row, kPeriodEnd));
    }
    if (header_.kind == BillKind::kAzure) dates_.presume(DateOrder::kMonthFirst);
  }

  // Some spreadsheets drop a row's last empty cells. If only the file's last row is short, it was
  // cut.
  bool has_its_cells() {
    if (is_full() && row_.is_blank_from(header_.names.size())) return true;
    const bool last = text_.peek().empty();
    if (!is_full() && row_.size() >= header_.least_cells &&
        (!last || (ragged_ && !text_.line_is_unfinished()))) {
      ragged_ = true;
      return true;
    }
    const std::string counts = fmt::format("this row has {} and the header {}",
                                           counted(std::ssize(row_), "cell"), header_.names.size());
    if (is_full())
      return reject("extra-cell", text_.name(), counts,
                    "put quotes around a cell that holds the separator");
    return reject("cut-short", text_.name(), last ? "the file is cut short: " + counts : counts,
                  "export or copy the file again");
  }

  Decimal number(BillField field) {
    if (cell(field).empty()) return {};
    const Parsed<Decimal> value = numbers_.read(cell(field));
    if (!value) reject_cell(field, "a number", value.error());
    return value.value_or(Decimal());
  }

  std::optional<Seconds> moment(BillField field) {
    if (cell(field).empty()) return std::nullopt;
    const Parsed<Seconds> value = dates_.read(cell(field));
    if (value) return *value;
    reject_cell(field, "a date", value.error());
    return std::nullopt;
  }

  void read_money() {
    charge_.billed = number(kCost);
    charge_.effective.reset();
    if (header_[kEffectiveCost] != BillHeader::kAbsent) charge_.effective = number(kEffectiveCost);
    charge_.currency = cell(kCurrency).substr(0, 4);
    for (char& c : charge_.currency) c = static_cast<char>(c & ~' ');
    // A row that costs nothing needs no currency, and is passed over.
    if (charge_.currency.empty() && charge_.billed.is_zero() && !cell(kCost).empty()) return;
    if (charge_.currency.size() != 3 ||
        !std::ranges::all_of(charge_.currency, [](char c) { return c >= 'A' && c <= 'Z'; })) {
      reject_cell(kCurrency, "a currency",
                  "give its code, such as USD, or remove a row that is no charge");
    } else if (cell(kCost).empty() && !std::exchange(seen_empty_cost_, true)) {
      warnings_.push_back({Severity::kWarning, "empty-cost", text_.name(),
                           "this charge has no cost, so it and any like it count as nothing",
                           "check the total against the invoice", row_.here()});
    }
  }

  void read_period() {
    charge_.start = moment(kStart);
    const std::optional<Seconds> end = moment(kEnd);
    if (!charge_.start) return;
    // Dates that have lost their times of day can be equal.
    charge_.end = end > charge_.start ? *end : *charge_.start + kDay;
  }

  void read_usage() {
    const bool consumed = !cell(kQuantity).empty();
    charge_.quantity = number(consumed ? kQuantity : kPricedQuantity);
    charge_.unit = cell(consumed && !cell(kUnit).empty() ? kUnit : kPricedUnit);
    charge_.service = cell(cell(kService).empty() ? kOtherService : kService);
    charge_.description = cell(kDescription);
    charge_.meter = cell(kMeter);
    charge_.account = cell(kAccount);
    charge_.resource = cell(kResource);
  }

  void read_all_tags() {
    charge_.tags.clear();
    for (const auto& [column, key] : header_.tag_columns) {
      if (column >= row_.size()) break;
      if (!row_[column].empty()) charge_.tags.push_back({key, std::string(row_[column])});
    }
    if (read_tags(cell(kTags), charge_.tags)) return;
    if (bad_tags_++ == 0) first_bad_tags_ = row_.here();
  }

  bool read_charge() {
    if (!has_its_cells()) return false;
    read_money();
    if (error_ || charge_.currency.empty()) return false;
    read_period();
    read_usage();
    if (error_) return false;
    charge_.provider = cell(kProvider);
    if (header_.kind != BillKind::kFocus)
      charge_.provider = header_.kind == BillKind::kOci ? "Oracle" : "Microsoft";
    charge_.kind = kind_of_charge(cell(kCategory), cell(kCommitmentStatus));
    charge_.correction =
        begins(cell(kCorrection), "correction") || begins(cell(kCorrection), "true");
    charge_.recurring = begins(cell(kFrequency), "recurring");
    read_all_tags();
    check_ending();
    return true;
  }

  // A last cell with nothing after it is in doubt if it is read, or is the first to be empty.
  void check_ending() {
    const size_t last = header_.names.size() - 1;
    const bool first_empty = row_[last].empty() && !std::exchange(seen_empty_end_, true);
    if (row_.ends_openly() && (first_empty || std::ranges::count(header_.columns, last) > 0))
      warnings_.push_back(open_ending(row_.here(), header_.names.back()));
  }

  void warn_of_tags() {
    warnings_.push_back(
        {Severity::kWarning, "unreadable-tags", text_.name(),
         fmt::format("the tags are not JSON in {}, from this one on", counted(bad_tags_, "row")),
         "their cost is in every total, as untagged", *first_bad_tags_});
  }

  TextStream& text_;
  char separator_;
  CsvRecords row_;
  BillHeader header_;
  NumberSpelling numbers_;
  DateSpelling dates_;
  Findings& warnings_;
  Charge charge_;
  std::optional<Finding> error_;  // the row's first
  bool looked_ahead_ = false;
  bool ragged_ = false;
  bool seen_total_ = false;
  bool seen_empty_cost_ = false;
  bool seen_empty_end_ = false;
  int64_t bad_tags_ = 0;
  std::optional<Location> first_bad_tags_;
};

}  // namespace

std::optional<BillKind> bill_kind_of(std::string_view head) {
  const std::optional<HeaderPlace> place = find_header(head);
  return place ? std::optional(place->kind) : std::nullopt;
}

Result<void> read_bill(TextStream& text, std::optional<DateOrder> dates,
                       const std::function<Result<void>(const Charge&)>& visit,
                       Findings& warnings) {
  const std::optional<HeaderPlace> place = find_header(text.peek());
  if (!text.status()) return text.status();
  if (!place) {
    return fail(
        {.code = "no-header",
         .subject = text.name(),
         .message = "no line near the top is the header of a bill",
         .remedy = "give a FOCUS export, an OCI cost report or an Azure cost export, as CSV",
         .location = text.at(1)});
  }
  std::string_view title;
  for (int i = 0; i < place->lines_before; ++i) text.next_line(title);
  return BillReader(text, place->separator, dates, warnings).read(visit);
}

}  // namespace railyard
