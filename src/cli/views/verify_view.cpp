#include "cli/views/verify_view.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "base/text_table.h"
#include "check/verify/verify.h"
#include "cli/finding_flags.h"
#include "cli/views/page.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

constexpr size_t kMostNodesApart = 20;
constexpr int kNarrowestNodeList = 12;
constexpr size_t kLongestSummary = 70;

std::string word_for(Mark mark) {
  constexpr std::array kWords{"n/a", "-", "pass", "warn", "HELD", "MISSING", "FAIL"};
  return kWords.at(static_cast<size_t>(mark));
}

std::vector<std::string> unchecked_names(const Verification& verification) {
  std::vector<std::string> names;
  for (const Judged& judged : verification.checks) {
    if (judged.unchecked) names.push_back(judged.check);
  }
  return names;
}

bool is_whole(const Verification& verification) {
  return std::ranges::none_of(verification.checks, [](const Judged& judged) {
    return judged.unchecked || std::ranges::any_of(judged.faults, &Fault::is_gap);
  });
}

std::string verdict(const Verification& verification) {
  const std::vector<std::string> unchecked = unchecked_names(verification);
  const std::string faults = faults_in_words(verification.findings());
  std::string words = "The cluster does not pass: " + faults;
  if (verification.passed) {
    words = is_whole(verification) ? "The cluster passes every check" : "What was checked passes";
    if (!faults.empty()) words += ", with " + faults;
  }
  words += '.' + ignored_in_words(verification.ignored);
  if (!unchecked.empty())
    words += fmt::format(" There is no evidence for {}.", list_in_words(unchecked, "or"));
  if (verification.matched_by_count) {
    words +=
        " Evidence without the design's node names is matched by count: see that it is of this "
        "cluster.";
  }
  return words;
}

std::string checks_table(const Verification& verification) {
  TextTable table("lll");
  table.add({"Check", "Result", "Evidence"});
  for (const Judged& judged : verification.checks) {
    table.add({judged.check, judged.mark == Mark::kUnchecked ? "unchecked" : word_for(judged.mark),
               abbreviate(judged.summary, kLongestSummary)});
  }
  return table.render();
}

// As many names on each line as fit. The step doubles while they do, so a line costs what it holds.
std::vector<std::string> node_lists(const std::vector<std::string>& names, int width) {
  std::vector<std::string> lines;
  for (auto first = names.begin(); first != names.end();) {
    auto last = first + 1;
    bool growing = true;
    for (ptrdiff_t step = 1; step > 0; step = growing ? 2 * step : step / 2) {
      const bool fits = step <= names.end() - last &&
                        display_width(compress_hostlist({first, last + step})) <= width;
      if (fits) last += step;
      growing = growing && fits;
    }
    lines.push_back(printable(compress_hostlist({first, last})));
    first = last;
  }
  return lines;
}

std::string sign_off(const Verification& verification) {
  std::vector<std::string> heading{"Nodes", "Verdict"};
  std::vector<const std::vector<Mark>*> columns{&verification.verdicts};
  for (const Judged& judged : verification.checks) {
    if (judged.mark < Mark::kPass) continue;
    heading.push_back(judged.check);
    columns.push_back(&judged.nodes);
  }
  if (columns.size() == 1) return "";
  int room = kPageWidth - 2;
  for (size_t i = 0; i < columns.size(); ++i) {
    int width = display_width(heading[i + 1]);
    for (const Mark mark : *columns[i]) width = std::max(width, display_width(word_for(mark)));
    room -= width + 2;
  }
  // The worst come last, where the eye ends up.
  std::map<std::pair<std::vector<Mark>, size_t>, std::vector<std::string>> alike;
  const size_t nodes = verification.nodes.size();
  for (size_t node = 0; node < nodes; ++node) {
    std::vector<Mark> marks;
    for (const std::vector<Mark>* column : columns) marks.push_back((*column)[node]);
    alike[{marks, nodes <= kMostNodesApart ? node : 0}].push_back(verification.nodes[node]);
  }
  TextTable table(std::string(heading.size(), 'l'));
  table.add(std::move(heading));
  for (const auto& [key, names] : alike) {
    for (const std::string& list : node_lists(names, std::max(room, kNarrowestNodeList))) {
      std::vector<std::string> row{list};
      std::ranges::transform(key.first, std::back_inserter(row), word_for);
      table.add(std::move(row));
    }
  }
  return table.render();
}

std::string closing_words(const Verification& verification) {
  if (std::ranges::count(verification.verdicts, Mark::kHeld) > 0)
    return "A node that is HELD has no error of its own, and waits on one of the whole cluster.";
  if (!verification.passed || is_whole(verification)) return "";
  return "Before you sign for the cluster, gather the rest and add `--require all`.";
}

}  // namespace

std::string verify_view(const Verification& verification) {
  const std::string closing = closing_words(verification);
  return paragraph(verdict(verification)) + section("Checks", checks_table(verification)) +
         section("Sign-off", sign_off(verification)) +
         (closing.empty() ? "" : '\n' + paragraph(closing));
}

}  // namespace railyard
