#include "catalog/calibration.h"

#include <fmt/format.h>

#include "base/document/fields.h"
#include "base/document/json.h"
#include "base/format_version.h"
#include "base/text.h"
#include "catalog/shipped_data.h"

namespace railyard {
namespace {

constexpr std::string_view kProfileKind = "profile";
constexpr std::string_view kProfileFormat = "1.0";

void describe_evidence(Fields& f, Evidence& evidence) {
  f.group("generations", [&](Fields& generations) {
    for (const auto& [generation, name] : names_of(GpuGeneration{})) {
      Evidence::Reach& reach = evidence.generations[static_cast<size_t>(generation)];
      generations.group(name, [&](Fields& g) {
        g.field("runs", reach.runs, kNotNegative);
        g.field("most_gpus", reach.most_gpus, kNotNegative);
        g.field("longest_sequence", reach.longest_sequence, kNotNegative);
        g.field("experts", reach.experts);
      });
    }
  });
  f.group("runs_by_network", [&](Fields& g) {
    for (size_t kind = 0; kind < kNetworkKinds; ++kind) {
      g.field(name_of(static_cast<NetworkKind>(kind)), evidence.runs_by_network[kind],
              kNotNegative);
    }
  });
  f.field("runs_by_software", evidence.runs_by_software, kNotNegative);
}

// A constant that the document lacks keeps its value in `start`.
Result<Calibration> read_document(const Value& document, const Calibration& start) {
  const Value* kind = document.find("kind");
  const Value* version = document.find("format_version");
  const Value* calibration = document.find("calibration");
  if (kind == nullptr || kind->text() != kProfileKind || version == nullptr ||
      calibration == nullptr) {
    return fail({.code = "not-a-profile",
                 .subject = "calibration",
                 .message = "this file is not a calibration profile",
                 .remedy = "make one with `railyard calibrate RUNS.csv -o site.json`",
                 .location = document.location()});
  }
  if (major_of(version->text()) != major_of(kProfileFormat)) {
    Finding other = unreadable_format("this profile", version->text(), kProfileFormat);
    other.subject = "format_version";
    other.location = version->location();
    return fail(std::move(other));
  }
  // A later minor version may add constants.
  const bool ours = version->text() == kProfileFormat;
  return from_value(*calibration, start, "calibration",
                    ours ? UnknownKeys::kError : UnknownKeys::kIgnore);
}

Calibration read_shipped_calibration() {
  const Result<Calibration> read = read_document(shipped_document("calibration.json"), {});
  if (!read) require_sound_data(read.error());
  return *read;
}

}  // namespace

void describe(Fields& f, Calibration& calibration) {
  f.group("constants", [&](Fields& g) {
    for (const Constant& constant : constants_of(calibration)) {
      g.field(constant.name, *constant.value, {.min = constant.min, .max = constant.max});
    }
  });
  f.group("error", [&](Fields& g) {
    g.field("base", calibration.error.base, {.min = 0.001, .max = 1});
    g.field("overhead", calibration.error.overhead, {.min = 0, .max = 2});
  });
  f.group("evidence", [&](Fields& g) { describe_evidence(g, calibration.evidence); });
}

const Calibration& shipped_calibration() {
  static const Calibration calibration = read_shipped_calibration();
  return calibration;
}

Value profile_document(const Calibration& calibration) {
  return Value::map({{"kind", kProfileKind},
                     {"format_version", std::string(kProfileFormat)},
                     {"calibration", to_value(calibration)}});
}

Result<Calibration> read_profile(const Source& source) {
  return parse_json(source).and_then(
      [](const Value& document) { return read_document(document, shipped_calibration()); });
}

}  // namespace railyard
