#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "base/digest.h"
#include "base/document/json.h"
#include "base/text.h"
#include "base/version.h"
#include "check/audit/audit.h"

namespace railyard {
namespace {

// GitHub rejects a run with more. Errors come first, so they are what is kept.
constexpr size_t kMostResults = 25'000;

// In a SARIF message, braces mark a placeholder and `[text](target)` is a link.
Value message_of(std::string_view text) {
  const std::string doubled = replace_all(replace_all(printable(text), "{", "{{"), "}", "}}");
  return Value::map({{"text", replace_all(doubled, "](", "] (")}});
}

std::string uri_of(const std::string& name) {
  const std::filesystem::path path = std::filesystem::path(name).lexically_normal();
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char c : path.string()) {
    const bool plain = is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                       std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

Value rule_of(const AuditCode& code) {
  Value rule = Value::map({{"id", code.code},
                           {"shortDescription", message_of(code.title)},
                           {"fullDescription", message_of(code.danger)},
                           {"help", message_of(code.remedy)}});
  if (!code.score.empty()) {
    rule.set("properties",
             Value::map({{"tags", Value::list({"security"})}, {"security-severity", code.score}}));
  }
  return rule;
}

Value location_of(const Finding& finding) {
  const Location& at = finding.location;
  const int line = std::max(at.line, 1);
  const int column = std::max(at.column, 1);
  const Value region = Value::map({{"startLine", line},
                                   {"startColumn", column},
                                   {"endLine", line},
                                   {"endColumn", column + at.length}});
  const Value artifact = Value::map({{"uri", uri_of(at.source->name)}});
  return Value::map(
      {{"physicalLocation", Value::map({{"artifactLocation", artifact}, {"region", region}})},
       {"logicalLocations", Value::list({Value::map({{"fullyQualifiedName", finding.subject},
                                                     {"kind", "resource"}})})}});
}

// An alert follows its resource from plan to plan, wherever in the file that lands.
std::string fingerprint_of(const Finding& finding, std::map<std::string, int>& seen) {
  Digest digest;
  for (const char c : finding.code + ' ' + finding.subject)
    digest.add(static_cast<unsigned char>(c));
  return fmt::format("{}:{}", digest.hex(), ++seen[digest.hex()]);
}

Value result_of(const Finding& finding, std::map<std::string, int>& seen) {
  const std::span<const AuditCode> codes = audit_codes();
  return Value::map(
      {{"ruleId", finding.code},
       {"ruleIndex", std::ranges::find(codes, finding.code, &AuditCode::code) - codes.begin()},
       {"level", name_of(finding.severity)},
       {"message", message_of(fmt::format("{}. Remedy: {}.", finding.message, finding.remedy))},
       {"locations", Value::list({location_of(finding)})},
       {"partialFingerprints",
        Value::map({{"primaryLocationLineHash", fingerprint_of(finding, seen)}})}});
}

}  // namespace

std::string audit_sarif(const Audit& result) {
  Value rules = Value::list();
  for (const AuditCode& code : audit_codes()) rules.push(rule_of(code));
  Value results = Value::list();
  std::map<std::string, int> seen;
  for (size_t i = 0; i < std::min(result.findings.size(), kMostResults); ++i) {
    results.push(result_of(result.findings[i], seen));
  }
  Value unjudged = Value::list();
  for (const UnjudgedResource& each : result.unjudged) unjudged.push(each.resource->address);

  const Value driver =
      Value::map({{"name", "railyard"}, {"semanticVersion", tool_version()}, {"rules", rules}});
  // A literal would copy the results at each level.
  Value run =
      Value::map({{"tool", Value::map({{"driver", driver}})}, {"columnKind", "unicodeCodePoints"}});
  run.set("results", std::move(results));
  run.set("properties", Value::map({{"notJudged", unjudged}}));
  Value log = Value::map(
      {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}});
  log.set("runs", Value::list()).push(std::move(run));
  return write_json(log);
}

}  // namespace railyard
