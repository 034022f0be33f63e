#include "readers/node/acceptance_records.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "readers/node/tool_output.h"
#include "readers/over_limit.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr size_t kMostSteps = 2'000'000;
constexpr std::array<std::string_view, 3> kBurnInKeys{"wanted_s", "elapsed_s", "rounds_passed"};

bool is_step(std::string_view line) {
  return mentions(line, "\t") &&
         std::ranges::any_of(std::array{"nodes/", "fabric/", "collectives/"},
                             [&](const char* folder) { return line.starts_with(folder); });
}

}  // namespace

bool is_burn_in_record(std::string_view head) {
  return mentions(head, "wanted_s") &&
         any_line(head, [](std::string_view line) { return line.starts_with("wanted_s "); });
}

Result<BurnInRecord> read_burn_in_record(TextStream& text) {
  std::array<std::optional<int>, kBurnInKeys.size()> numbers;
  for (std::string_view line; text.next_line(line);) {
    const std::vector<std::string_view> words = blank_separated(split_host(line).text);
    const auto* const key = std::ranges::find(kBurnInKeys, words.empty() ? "" : words[0]);
    if (key == kBurnInKeys.end()) continue;
    std::optional<int>& number = numbers[key - kBurnInKeys.begin()];
    if (number) return fail(report_damaged(text.here(), fmt::format("`{}` comes twice", *key)));
    if (words.size() == 2) number = parse_digits(words[1]);
    if (!number)
      return fail(report_damaged(text.here(), fmt::format("`{}` needs a whole number", *key)));
  }
  if (Result<void> whole = text.status(); !whole) return fail(whole.error());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!numbers[i])
      return fail(report_damaged(text.here(), fmt::format("the file has no `{}`", kBurnInKeys[i])));
  }
  return BurnInRecord{*numbers[0] * kSecond, *numbers[1] * kSecond, *numbers[2], text.at(0)};
}

bool is_acceptance_steps(std::string_view head) {
  return mentions(head, "\t") && any_line(head, is_step);
}

Result<std::vector<AcceptanceStep>> read_acceptance_steps(TextStream& text) {
  std::vector<AcceptanceStep> steps;
  for (std::string_view line; text.next_line(line);) {
    line = trim(without_time_stamp(line));
    const size_t tab = line.find('\t');
    if (line.empty() || (tab == line.npos && (steps.empty() || is_prompt(line) || line == "```")))
      continue;
    const std::string_view outcome = trim(text_after(line, "\t"));
    if (text.line_is_unfinished() && std::string_view("o").starts_with(outcome))
      return fail(report_cut_short(text.here(), "a step"));
    if (outcome.empty())
      return fail(report_damaged(text.here(), "a step needs a path, a tab and an outcome"));
    if (steps.size() == kMostSteps) return over_limit(text.here(), kMostSteps, "steps");
    steps.push_back({abbreviate(line.substr(0, tab), 600), abbreviate(outcome, 200), text.here()});
  }
  if (Result<void> whole = text.status(); !whole) return fail(whole.error());
  if (steps.empty()) return fail(report_absent(text, "the acceptance job's steps"));
  return steps;
}

}  // namespace railyard
