// JUnit XML, in the elements that Jenkins, GitLab and GitHub's reporters all read.
#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "check/verify/verify.h"

namespace railyard {
namespace {

// XML 1.0 has no way to write a control character, U+FFFE or U+FFFF.
std::string xml_text(std::string_view text) {
  std::string safe = replace_all(printable(text), "&", "&amp;");
  for (const auto& [sign, entity] : {std::pair{"<", "&lt;"},
                                     {">", "&gt;"},
                                     {"\"", "&quot;"},
                                     {"\xEF\xBF\xBE", "?"},
                                     {"\xEF\xBF\xBF", "?"}}) {
    safe = replace_all(std::move(safe), sign, entity);
  }
  return safe;
}

class Suite {
 public:
  explicit Suite(std::string name) : name_(std::move(name)) {}

  void add(std::string_view subject, Mark mark, const std::vector<const Finding*>& findings,
           std::string_view why = "") {
    std::string details;
    for (const Finding* finding : findings) {
      details += xml_text(fmt::format("{}[{}]: {}; {}", name_of(finding->severity), finding->code,
                                      finding->message, finding->remedy)) +
                 '\n';
    }
    std::string body = details.empty() ? "" : "<system-out>" + details + "</system-out>";
    if (mark >= Mark::kMissing) {
      const Finding& gravest = **std::ranges::min_element(findings, {}, &Finding::severity);
      body = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", xml_text(gravest.code),
                         xml_text(gravest.message), details);
      ++failures_;
    } else if (mark < Mark::kPass || mark == Mark::kHeld) {
      if (mark == Mark::kHeld) why = "held by a fault of the whole cluster";
      body = fmt::format(R"(<skipped message="{}"/>)", xml_text(why.empty() ? "no evidence" : why));
      ++skipped_;
    }
    cases_ += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name_,
                          xml_text(subject), body);
    ++tests_;
  }

  std::string xml() const {
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}  "
        "</testsuite>\n",
        name_, tests_, failures_, skipped_, cases_);
  }

 private:
  std::string name_;
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int skipped_ = 0;
};

std::string suite_of(const Judged& judged, const std::vector<std::string>& names) {
  std::vector<const Finding*> all;
  std::vector<std::vector<const Finding*>> by_node(names.size());
  for (const Fault& fault : judged.faults) {
    all.push_back(&fault.finding);
    for (const int node : fault.nodes) by_node[node].push_back(&fault.finding);
  }
  Suite suite(judged.check);
  suite.add("cluster", judged.mark, all, judged.summary);
  for (size_t node = 0; judged.mark >= Mark::kPass && node < names.size(); ++node) {
    suite.add(names[node], judged.nodes[node], by_node[node]);
  }
  return suite.xml();
}

}  // namespace

std::string junit_xml(const Verification& verification, const std::string& name) {
  std::vector<const Finding*> others;
  others.reserve(verification.others.size());
  for (const Finding& finding : verification.others) others.push_back(&finding);
  Suite files("evidence");
  files.add("files", has_errors(verification.others) ? Mark::kFail : Mark::kPass, others);
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">\n{}",
                  xml_text(name), files.xml());
  for (const Judged& judged : verification.checks) xml += suite_of(judged, verification.nodes);
  return xml + "</testsuites>\n";
}

}  // namespace railyard
