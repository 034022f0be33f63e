#include "check/spend/books.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"
#include "check/format.h"
#include "check/spend/bills/repeats.h"

namespace railyard {
namespace {

constexpr Bytes kLargestBill = 1 * kTB;

Findings neither(TextStream& text) {
  const Result<const Format*> format = recognise(text);
  Findings errors = format ? Findings() : format.error();
  if (format) {
    errors.push_back({.code = "unknown-format",
                      .subject = text.name(),
                      .message = fmt::format("`{}` is {}, and no bill or sacct export", text.name(),
                                             (*format)->name),
                      .location = text.at(1)});
  }
  if (errors.front().code == "unknown-format") {
    errors.front().remedy =
        "give FOCUS exports, OCI cost reports or Azure cost exports as CSV, or sacct's output";
  }
  return errors;
}

class BookReader {
 public:
  BookReader(const BookOptions& options, bool several, Findings& warnings)
      : options_(options), several_(several), warnings_(warnings), books_{Ledger(options.ledger)} {}

  Result<void> read(const std::string& path) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
      return fail({.code = "usage",
                   .subject = path,
                   .message = fmt::format("`{}` is a folder", path),
                   .remedy = "name the files in it, as with `DIR/*.csv.gz`"});
    }
    Result<TextStream> text = TextStream::open(path, kLargestBill);
    if (!text) return fail(text.error());
    if (const std::optional<BillKind> kind = bill_kind_of(text->peek())) {
      books_.has_bills = true;
      prints_.push_back({path, *kind});
      const auto take = [&](const Charge& charge) {
        if (several_) prints_.back().add(charge);
        return books_.ledger.add(charge);
      };
      return read_bill(*text, options_.dates, take, warnings_);
    }
    if (text->peek().empty() || (options_.columns.empty() && !is_sacct(text->peek())))
      return fail(neither(*text));
    books_.has_jobs = true;
    return books_.jobs.read(*text, options_.columns, warnings_);
  }

  // Repeats are rare, and show only once all is read. The bills are then read again without them.
  Result<Books> finish() && {
    const auto repeats = repeated_days(prints_, warnings_);
    if (!repeats) return fail(repeats.error());
    if (std::ranges::all_of(*repeats, &std::set<BillDay>::empty)) return std::move(books_);
    books_.ledger = Ledger(options_.ledger);
    for (size_t i = 0; i < prints_.size(); ++i) {
      if ((*repeats)[i].size() == prints_[i].days.size()) continue;
      if (const Result<void> done = read_again(prints_[i].file, (*repeats)[i]); !done)
        return fail(done.error());
    }
    return std::move(books_);
  }

 private:
  Result<void> read_again(const std::string& path, const std::set<BillDay>& without) {
    std::error_code ignored;
    if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) {
      return fail(
          {.code = "overlapping-bills",
           .subject = path,
           .message = fmt::format("the bills repeat charges, and `{}` is a pipe, which cannot "
                                  "be read again to leave them out",
                                  path),
           .remedy = "give each bill once, or give files"});
    }
    Findings said_already;
    const auto take = [&](const Charge& charge) {
      return without.contains(day_of(charge)) ? Result<void>() : books_.ledger.add(charge);
    };
    Result<TextStream> text = TextStream::open(path, kLargestBill);
    if (!text) return fail(text.error());
    return read_bill(*text, options_.dates, take, said_already);
  }

  const BookOptions& options_;
  bool several_;
  Findings& warnings_;
  Books books_;
  std::vector<BillPrint> prints_;
};

}  // namespace

Result<Books> read_books(const std::vector<std::string>& paths, const BookOptions& options,
                         Findings& warnings) {
  BookReader reader(options, paths.size() > 1, warnings);
  Findings errors;
  for (const std::string& path : paths) {
    if (Result<void> read = reader.read(path); !read) append(errors, std::move(read.error()));
  }
  if (!errors.empty()) return fail(std::move(errors));
  return std::move(reader).finish();
}

}  // namespace railyard
