#include "design/design_file.h"

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/finding_fields.h"
#include "base/document/yaml.h"
#include "base/format_version.h"
#include "base/text.h"
#include "base/version.h"
#include "design/design_checks.h"

namespace railyard {
namespace {

constexpr std::string_view kKind = "design";

tl::unexpected<Findings> refuse(const Value& document, const std::string& key, std::string code,
                                std::string message, std::string remedy) {
  return fail({.code = std::move(code),
               .subject = key,
               .message = std::move(message),
               .remedy = std::move(remedy),
               .location = locate(document, key)});
}

// What to do with keys that this release does not know, if it can read the document at all.
Result<UnknownKeys> check_version(const Value& document) {
  const Value* written = document.find("format_version");
  const auto theirs = parse_format_version(written ? written->text() : "");
  const FormatVersion ours = parse_format_version(kFormatVersion).value();
  if (!theirs) {
    return refuse(document, "format_version", kNewerFormat,
                  fmt::format("a design needs a `format_version` such as \"{}\"", kFormatVersion),
                  "save it again with `railyard plan SPEC -o DESIGN`");
  }
  if (theirs->major != ours.major) {
    const Finding other = unreadable_format("this design", written->text(), kFormatVersion);
    return refuse(document, "format_version", other.code, other.message, other.remedy);
  }
  return theirs->minor > ours.minor ? UnknownKeys::kIgnore : UnknownKeys::kError;
}

}  // namespace

Value design_to_value(const Design& design) {
  Value document = Value::map({{"kind", kKind}, {"format_version", kFormatVersion}});
  merge(document, to_value(design));
  return document;
}

bool is_design(const Value& document) {
  const Value* kind = document.find("kind");
  return kind != nullptr && kind->text() == kKind;
}

Result<Design> design_from_value(Value document) {
  if (!is_design(document)) {
    return refuse(document, "kind", "not-a-design", "this file is not a design",
                  "make one with `railyard plan SPEC -o DESIGN`");
  }
  const Result<UnknownKeys> unknown_keys = check_version(document);
  if (!unknown_keys) return fail(unknown_keys.error());
  for (const char* key : {"kind", "format_version", "findings"}) document.erase(key);
  Result<Design> design = from_value(document, Design{}, "", *unknown_keys);
  if (!design) return design;
  std::optional<Finding> fault = absurd_figure(document);
  if (!fault) fault = contradiction_in(*design);
  if (!fault) return design;
  fault->location = locate(document, fault->subject);
  return fail(std::move(*fault));
}

Result<Design> as_saved(const Design& design) {
  Result<Design> saved = design_from_value(design_to_value(design));
  if (saved) return saved;
  const Finding& first = saved.error().front();
  return fail(
      {.code = "out-of-range",
       .subject = first.subject,
       .message = "this spec gives a design that could not be opened again: " + first.message,
       .remedy = "look in the spec for a figure that is far too large or too small"});
}

Findings saved_warnings(const Value& document) {
  const Value* saved = document.find("findings");
  if (!saved) return {};
  return from_value(*saved, Findings{}, "findings", UnknownKeys::kIgnore).value_or(Findings{});
}

Result<Design> read_design(const Source& source) {
  // As YAML, of which JSON is a part, so that a spec given by mistake is named as such.
  return parse_yaml(source).and_then(design_from_value);
}

}  // namespace railyard
