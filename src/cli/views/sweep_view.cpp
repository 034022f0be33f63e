#include "cli/views/sweep_view.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "base/csv.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"
#include "design/figures.h"

namespace railyard {
namespace {

struct Column {
  std::string_view key;
  std::string_view heading;
};

constexpr auto kColumns = std::to_array<Column>({{"tokens", "Tokens"},
                                                 {"gpus", "GPUs"},
                                                 {"gpu", "GPU"},
                                                 {"hosting", "From"},
                                                 {"pricing", "Rate"},
                                                 {"days_p50", "Finish"},
                                                 {"run_usd", "Cost"},
                                                 {"month_usd", "A month"},
                                                 {"commitment_usd", "Cheque"},
                                                 {"switches", "Switches"},
                                                 {"racks", "Racks"},
                                                 {"total_kw", "Power"}});

Value figure_at(const SweepPoint& point, std::string_view key) {
  const Value* value = point.figures.find(key);
  return value ? *value : Value();
}

// For each planned point.
std::vector<std::string> cells_of(const SweepTable& sweep, std::string_view key) {
  std::vector<std::string> cells;
  for (const SweepPoint& point : sweep.points) {
    if (point.status != PointStatus::kPlanned) continue;
    cells.push_back(figure(key).in_words(figure_at(point, key)));
  }
  return cells;
}

bool says_nothing_new(const SweepTable& sweep, std::string_view key) {
  const std::vector<std::string> cells = cells_of(sweep, key);
  const auto repeats = [&](std::string_view other) { return cells == cells_of(sweep, other); };
  const auto is_varied = [&](const SweepAxis& axis) {
    return axis.key == fmt::format("{}.{}", key == "tokens" ? "training" : "cluster", key) &&
           std::ranges::all_of(axis.values, [](auto& v) { return v.is_scalar() && !v.is_null(); });
  };
  if (std::ranges::all_of(cells, &std::string::empty)) return true;
  if (key == "month_usd") return !says_nothing_new(sweep, "run_usd");
  if (key == "commitment_usd") return repeats("run_usd") || repeats("month_usd");
  return (key == "pricing" && repeats("hosting")) || std::ranges::any_of(sweep.axes, is_varied);
}

std::string reason_in_words(const SweepPoint& point) {
  const InfeasibleReason& reason = point.reason;
  const std::string nearest =
      reason.nearest.empty() ? "" : fmt::format("; `{}` of {} works", reason.limit, reason.nearest);
  return reason.message + nearest;
}

std::string rows_of(const SweepTable& sweep, const std::vector<Column>& columns) {
  std::string alignments(sweep.axes.size(), 'l');
  std::vector<std::string> headings;
  for (const SweepAxis& axis : sweep.axes) headings.push_back(abbreviate(axis.key));
  for (const Column& column : columns) {
    alignments += figure(column.key).format != nullptr ? 'r' : 'l';
    headings.emplace_back(column.heading);
  }
  TextTable table(alignments);
  table.add(headings);
  for (const SweepPoint& point : sweep.points) {
    std::vector<std::string> cells;
    for (size_t i = 0; i < sweep.axes.size(); ++i) {
      const std::string& spelling = sweep.spellings[i][point.choices[i]];
      cells.push_back(spelling.empty() ? "(unset)" : abbreviate(spelling));
    }
    for (const Column& column : columns) {
      const std::string cell = figure(column.key).in_words(figure_at(point, column.key));
      cells.push_back(cell.empty() ? "-" : cell);
    }
    table.add(cells);
  }
  return table.render();
}

// The reason of a point with no design goes under its row.
std::string with_reasons(const std::string& table, const SweepTable& sweep) {
  const std::vector<std::string_view> rows = split(table, '\n');
  std::string text = fmt::format("{}\n", rows.front());
  for (size_t i = 0; i < sweep.points.size(); ++i) {
    const SweepPoint& point = sweep.points[i];
    text += fmt::format("{}\n", rows[i + 1]);
    if (point.status == PointStatus::kPlanned) continue;
    text +=
        paragraph(fmt::format("{}: {}", name_of(point.status), reason_in_words(point)), "      ");
  }
  return text;
}

}  // namespace

std::string sweep_view(const SweepTable& sweep) {
  std::vector<Column> columns;
  std::vector<std::string> constants;
  for (const Column& column : kColumns) {
    if (says_nothing_new(sweep, column.key)) continue;
    const std::vector<std::string> cells = cells_of(sweep, column.key);
    const bool is_answer = column.key.ends_with("_usd") || column.key == "days_p50";
    if (is_answer || std::set(cells.begin(), cells.end()).size() > 1) {
      columns.push_back(column);
    } else {
      constants.push_back(fmt::format("{} {}", column.heading, cells.front()));
    }
  }
  const std::string footer =
      constants.empty() ? "" : '\n' + paragraph("In every design: " + join(constants, "; "));
  return with_reasons(rows_of(sweep, columns), sweep) + footer;
}

std::string sweep_csv(const SweepTable& sweep) {
  std::vector<Value> headings;
  for (const SweepAxis& axis : sweep.axes) headings.emplace_back(axis.key);
  headings.emplace_back("status");
  for (const Figure& each : all_figures()) headings.emplace_back(each.key);
  headings.insert(headings.end(), {"limit", "reason", "nearest"});
  std::string csv = csv_row(headings);
  for (const SweepPoint& point : sweep.points) {
    std::vector<Value> cells;
    for (size_t i = 0; i < sweep.axes.size(); ++i) {
      const Value& value = sweep.axes[i].values[point.choices[i]];
      cells.push_back(value.is_number() ? value : Value(sweep.spellings[i][point.choices[i]]));
    }
    cells.emplace_back(name_of(point.status));
    for (const Figure& each : all_figures()) cells.push_back(figure_at(point, each.key));
    cells.insert(cells.end(), {point.reason.limit, point.reason.message, point.reason.nearest});
    csv += csv_row(cells);
  }
  return csv;
}

}  // namespace railyard
