// The kinds of file that operators have, and how each is recognised and summarised. A format is a
// reader under src/readers, a function beside its check, and a line in its group's list.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/document/value.h"
#include "base/text_stream.h"

namespace railyard {

// Of one file after decompression. A reader that holds the whole has a lower limit of its own.
inline constexpr Bytes kLargestEvidence = 8 * kGB;

// For what a file does not say of itself.
struct ReadingHints {
  std::vector<std::string> columns{};  // of sacct's output without a header
  std::string collective{};            // of a log that does not name it
};

struct SummaryTable {
  std::string title;
  std::string alignments;  // as for `TextTable`
  std::vector<std::vector<std::string>>
      rows;  // the first is the heading; a long table is cut short
};

struct Inspection {
  std::string headline{};  // a sentence or two, which say what matters
  std::vector<SummaryTable> tables{};
  Value json = Value::map();  // whole, however long
  Findings findings{};        // faults that show without a design
  std::string topology{};     // of a fabric dump: Slurm's topology.conf
};

struct Format {
  std::string_view name;  // `format` in the JSON
  // From the first lines of a file, which may open with a prompt, a banner or other output.
  bool (*recognises)(std::string_view head);
  // Fails, naming the line and the cause, on a file that is cut short or damaged.
  Result<Inspection> (*inspect)(TextStream& text, const ReadingHints& hints);
  // Names in the acceptance job's folder that can only be this, even when the file is empty.
  std::vector<std::string_view> file_names{};
};

// In JSON, what a file does not tell is null.
inline Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

std::span<const Format> all_formats();

// Takes nothing from `text`. Fails with `unknown-format`.
Result<const Format*> recognise(TextStream& text);

std::vector<Format> fabric_formats();
std::vector<Format> collective_formats();
std::vector<Format> node_formats();
std::vector<Format> storage_formats();
std::vector<Format> accounting_formats();

}  // namespace railyard
