// What the tables of runs and of collectives have in common.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/document/fields.h"
#include "base/document/table.h"
#include "catalog/network_profile.h"

namespace railyard {

// Reads `net_kind` and `net_gbps_per_node`, and faults them if `gpus` would need more.
void read_network(Fields& f, int64_t gpus, NetworkProfile& network);

// Adds `finding` as a warning, unless it was given already or a table has had enough of them.
void warn_once(Finding finding, Findings& warnings);

// Warns of each `unknown-key` among `findings`, unless the column is a label of the published
// tables. A column called `micro_batch_size` would otherwise silently leave `micro_batch` at 1.
void warn_of_unread_columns(const Findings& findings, Findings& warnings);

// `read_row(reading)` gives one Row, and records what is wrong with it.
template <typename Row, typename ReadRow>
Result<std::vector<Row>> read_rows(const Source& source, const std::vector<std::string>& columns,
                                   Findings& warnings, ReadRow read_row) {
  std::vector<Row> rows;
  std::set<std::string> seen;
  const Result<void> read =
      for_each_row(source, columns, kMaxTableCells, [&](const Value& cells, Findings& errors) {
        rows.push_back(read_row(Reading{cells, "", {}, errors, UnknownKeys::kIgnore}));
        const size_t seen_before = seen.size();
        for (const Value::Entry& cell : cells.entries()) seen.insert(cell.key);
        if (seen.size() == seen_before) return;
        Findings strictly;
        read_row(Reading{cells, "", {}, strictly});
        warn_of_unread_columns(strictly, warnings);
      });
  if (!read) return fail(read.error());
  if (rows.empty()) {
    return fail({.code = "empty-table",
                 .subject = source->name,
                 .message = "the table has a header and no rows",
                 .remedy = "add one row for each measurement",
                 .location = {source}});
  }
  return rows;
}

}  // namespace railyard
