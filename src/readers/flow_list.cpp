#include "readers/flow_list.h"

#include "base/document/fields.h"
#include "base/document/table.h"
#include "base/text.h"

namespace railyard {
namespace {

// As a bare number, `512 B` would be 512 billion.
void take_unit(Value& cell) {
  if (!cell.is_text()) return;
  const Parsed<Bytes> size = parse_size(cell.text());
  if (!size) return;
  const Location at = cell.location();
  cell = *size / kByte;
  cell.set_location(at);
}

}  // namespace

Result<std::vector<FlowRequest>> read_flow_list(const Source& source, int endpoints) {
  const Rule endpoint{.required = true, .min = 0, .max = endpoints - 1.0};
  std::vector<FlowRequest> flows;
  const auto read = [&](Value row, Findings& errors) {
    if (Value* size = row.find("bytes")) take_unit(*size);
    const Reading reading{row, "", {}, errors, UnknownKeys::kIgnore};
    Fields f(reading);
    FlowRequest& flow = flows.emplace_back();
    f.field("src", flow.source, endpoint);
    f.field("dst", flow.destination, endpoint);
    f.quantity_as("bytes", flow.size, kByte, {.required = true, .min = 0, .max = 1e18});
    f.quantity("start", flow.start, kInSeconds, {.min = 0, .max = 1e6});
    f.report_unknown_keys();
    if (f.has("start") || f.has("start_s")) return;
    // Other columns are passed over, but without this one every flow would start at once.
    for (const Value::Entry& cell : row.entries()) {
      if (!cell.key.starts_with("start")) continue;
      f.reject(cell.key, "unknown-key",
               "a flow's start is not read from `" + abbreviate(cell.key) + '`',
               "call the column `start_s`, and give seconds");
    }
  };
  // Room for `start_s`, and for a column of labels or results.
  if (auto all = for_each_row(source, {"src", "dst", "bytes"}, 5 * kMostFlows, read); !all)
    return fail(std::move(all.error()));
  if (!flows.empty()) return flows;
  return fail({.code = "no-rows",
               .subject = source->name,
               .message = "the table has a header and no rows",
               .remedy = "give one row for each flow",
               .location = {source}});
}

}  // namespace railyard
