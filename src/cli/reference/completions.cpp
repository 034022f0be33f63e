#include <algorithm>

#include "base/text.h"
#include "catalog/catalog.h"
#include "cli/parse_arguments.h"
#include "cli/reference/reference.h"

namespace railyard {
namespace {

using Words = std::vector<std::string>;

// Of help that ends in a list of single words: "cost, time, energy or gpus".
Words listed_in(std::string help) {
  help.resize(std::min(help.find(" (default"), help.size()));
  if (help.find(" or ") == std::string::npos) return {};
  const std::string list = replace_all(help.substr(help.rfind(':') + 1), " or ", ", ");
  Words words;
  for (const std::string_view item : split(list, ',')) words.emplace_back(trim(item));
  const auto is_phrase = [](const std::string& word) {
    return word.find(' ') != std::string::npos;
  };
  return std::ranges::any_of(words, is_phrase) ? Words{} : words;
}

Words values_of(const Option& option) {
  if (option.name == "--model" || option.name == "NAME-OR-FILE") return model_ids();
  if (option.name == "--gpu") return shipped_catalog().gpus.ids();
  if (option.name == "--offer") return shipped_catalog().offers.ids();
  if (option.name != "--hosting") return listed_in(option.help);
  Words hosts = shipped_catalog().providers.ids();
  hosts.emplace_back("owned");
  return hosts;
}

// `typed` are the whole words after the command's name.
Words within(const Command& command, std::span<const std::string_view> typed, bool wants_flag) {
  const std::vector<Option> options = options_of(command);
  const auto flag_named = [&](std::string_view word) {
    return std::ranges::find_if(options, [&](const Option& option) {
      return word.starts_with('-') && std::ranges::count(split(option.name, ','), word) > 0;
    });
  };
  ptrdiff_t positionals = 0;
  for (size_t i = 0; i < typed.size(); ++i) {
    const auto flag = flag_named(typed[i]);
    if (flag == options.end()) {
      ++positionals;
    } else if (!flag->placeholder.empty() && ++i == typed.size()) {
      return values_of(*flag);
    }
  }
  Words flags{"--help"};
  for (const Option& option : options) {
    if (option.name.starts_with('-')) {
      flags.emplace_back(split(option.name, ',').back());
    } else if (!wants_flag && positionals-- == 0) {
      return values_of(option);
    }
  }
  return wants_flag ? flags : Words{};
}

}  // namespace

Words completions(const std::vector<Command>& commands, std::string_view line) {
  std::vector<std::string_view> typed = split(line, ' ');
  const std::string_view partial = typed.back();
  typed.pop_back();
  std::erase(typed, "");
  if (typed.empty()) return {};
  typed.erase(typed.begin());

  Words offered;
  for (const Command& command : commands) {
    const std::vector<std::string_view> name = split(command.name, ' ');
    const auto [in_name, in_line] = std::ranges::mismatch(name, typed);
    if (in_name == name.end()) {
      offered = within(command, {in_line, typed.end()}, partial.starts_with('-'));
      break;
    }
    if (in_line == typed.end() && std::ranges::count(offered, *in_name) == 0)
      offered.emplace_back(*in_name);
  }
  std::erase_if(offered, [&](const std::string& word) { return !word.starts_with(partial); });
  return offered;
}

}  // namespace railyard
