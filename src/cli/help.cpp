#include "cli/help.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/parse_arguments.h"
#include "cli/views/page.h"

namespace railyard {
namespace {

// A term in a column of `width`, and its text wrapped beside it.
std::string hanging(const std::string& term, size_t width, const std::string& text) {
  const std::string indent(width + 4, ' ');
  const std::string lines = wrap(text, kPageWidth - static_cast<int>(indent.size()));
  return fmt::format("  {:{}}  {}\n", term, width, replace_all(lines, "\n", '\n' + indent));
}

std::string summaries(const std::vector<Command>& commands) {
  constexpr size_t kLongestName = 19;
  std::string lines;
  for (const Command& command : commands)
    lines += hanging(command.name, kLongestName, command.summary);
  return lines;
}

}  // namespace

std::string family_help(const std::vector<Command>& commands) {
  return fmt::format("Example:\n  {}\n\nCommands:\n{}",
                     split(commands.front().example, '\n').front(), summaries(commands));
}

std::string overview_help() {
  std::string groups;
  for (const CommandGroup& group : command_groups())
    groups += section(group.title, summaries(group.commands));
  return fmt::format(
      "Example:\n  railyard plan --model llama3-70b --tokens 2T --deadline 45d\n\n"
      "railyard designs the cheapest GPU cluster that trains a model in time.\n{}\n"
      "`railyard COMMAND --help` describes one. Each takes --json.\n"
      "Exit codes: 0 success, 1 tool failure, 2 bad input, 3 no feasible design,\n"
      "4 a check found a fault, 5 nothing applies.\n",
      groups);
}

std::string synopsis(const Option& option) {
  std::string text = replace_all(option.name, ",", ", ");
  if (!option.placeholder.empty()) text += ' ' + option.placeholder;
  return option.repeats ? text + "..." : text;
}

std::string usage_of(const Command& command) {
  std::string usage = "railyard " + command.name;
  for (const Option& option : command.options) {
    if (option.required) {
      // Of `-o,--output`, the short name will do.
      usage += ' ' + synopsis({std::string(split(option.name, ',').front()), option.placeholder, "",
                               true, option.repeats});
    } else if (!option.name.starts_with('-')) {
      usage += fmt::format(" [{}]", synopsis(option));
    }
  }
  return usage;
}

std::string command_help(const Command& command) {
  const std::vector<Option> options = options_of(command);
  size_t width = 0;
  for (const Option& option : options) width = std::max(width, synopsis(option).size());
  std::string described;
  for (const Option& option : options) {
    described += hanging(synopsis(option), width, option.help);
  }
  return fmt::format("Example:\n  {}\n\n{}\nUsage: {} [OPTIONS]\n{}",
                     replace_all(command.example, "\n", "\n  "), paragraph(command.summary + '.'),
                     usage_of(command), described);
}

}  // namespace railyard
