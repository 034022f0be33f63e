// Encodings, documents, and the single values inside them.
#include <cmath>

#include <sys/mman.h>

#include "base/dates.h"
#include "base/decimal.h"
#include "base/descriptor.h"
#include "base/document/json.h"
#include "base/document/table.h"
#include "base/document/yaml.h"
#include "base/document/yaml_writer.h"
#include "base/encoding.h"
#include "base/files.h"
#include "base/quantities.h"
#include "base/text_stream.h"
#include "fuzz_target.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

void encodings(std::string_view bytes) {
  const Result<Source> whole = decode_source("input", bytes);
  if (accepted(whole)) {
    const Result<Value> again =
        parse_json(make_source("json", write_json(Value::list({(*whole)->text}))));
    promise(again && again->items().front().text() == (*whole)->text, "decoded text is UTF-8");
  }
  TextStream stream = TextStream::of("input", std::string(bytes));
  for (std::string_view line; stream.next_line(line);)
    promise(line.find('\n') == std::string_view::npos, "a line holds no line end");
  accepted(stream.status());
}

// Only a file or a pipe is unpacked, so the bytes go through a file in memory.
void gzip(std::string_view bytes) {
  const Descriptor file(memfd_create("input", MFD_CLOEXEC));
  promise(write(file.number(), bytes.data(), bytes.size()) == std::ssize(bytes), "there is room");
  accepted(read_source("/proc/self/fd/" + std::to_string(file.number()), kMB));
}

void json(const Source& source) {
  const Result<Value> value = parse_json(source);
  if (!accepted(value)) return;
  const std::string written = write_json(*value);
  const Result<Value> again = parse_json(make_source("again", written));
  promise(again && write_json(*again) == written, "JSON reads back as it was written");
}

void yaml(const Source& source) {
  if (const Result<Value> value = parse_yaml(source); accepted(value)) write_yaml(*value);
}

void quantities(const Source& source) {
  const std::string& text = source->text;
  for (const auto parse : {parse_number, parse_binary_number})
    promise(std::isfinite(parse(text).value_or(0)), "a number is finite");
  const auto finite = [](const auto& parsed) {
    promise(!parsed || std::isfinite(parsed->base_units()), "a quantity is finite");
  };
  finite(parse_duration(text));
  finite(parse_money(text));
  finite(parse_size(text));
  finite(parse_rate(text));
  finite(parse_flops_rate(text));
  finite(parse_power(text));
}

void date(const Source& source) {
  const Parsed<Seconds> moment = parse_moment(source->text);
  if (!moment) return;
  const std::string day = format_date(*moment);
  const Parsed<Seconds> again = parse_moment(day);
  promise(!again || format_date(*again) == day, "a date reads back as it was written");
}

void decimal(const Source& source) {
  const std::optional<Decimal> number = Decimal::parse(with_decimal_point(source->text));
  if (!number) return;
  promise(Decimal::parse(number->text()) == number, "a decimal reads back as it was written");
  promise((*number + -*number).is_zero() && !number->in_cents().empty(), "decimals are exact");
}

void hostlist(const Source& source) {
  const Parsed<std::vector<std::string>> names = expand_hostlists({source->text});
  if (!names || names->empty()) return;
  promise(expand_hostlists({compress_hostlist(*names)}) == names,
          "a host list expands to the names that it was made of");
}

void table(const Source& source) { accepted(parse_table(source, {"src", "dst"})); }

}  // namespace

FuzzTargets text_targets() {
  return {{"encodings", encodings},
          {"gzip", gzip},
          of_text("json", json),
          of_text("yaml", yaml),
          of_text("table", table),
          of_text("date", date),
          of_text("quantities", quantities),
          of_text("decimal", decimal),
          of_text("hostlist", hostlist)};
}

}  // namespace railyard
