#include "cli/run.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <unistd.h>

#include "base/document/envelope.h"
#include "base/document/fields.h"
#include "base/document/json.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/parse_arguments.h"

namespace railyard {
namespace {

constexpr size_t kMostFindingsShown = 50;

bool has_word(const std::vector<std::string>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

Outcome run_command(const Command& command, const std::vector<std::string>& words) {
  const Result<Arguments> arguments = parse_arguments(command, words);
  if (!arguments) return failure(arguments.error());
  Findings findings;
  int threads = 0;
  int64_t seed = 0;
  if (const Value given = arguments->value("--threads"); !given.is_null()) {
    read_into({given, "--threads", {.min = 1, .max = 4096}, findings}, threads);
  }
  if (const Value given = arguments->value("--seed"); !given.is_null()) {
    read_into({given, "--seed", kNotNegative, findings}, seed);
  }
  if (!findings.empty()) return failure(std::move(findings));
  std::optional<tbb::global_control> limit;
  if (threads > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);

  Outcome outcome = command.run(*arguments);
  if (!outcome.json.find("kind") && !outcome.json.entries().empty()) {
    outcome.json.set("kind", replace_all(command.name, " ", "-"));
  }
  return outcome;
}

Outcome help(std::string text) {
  return {.text = text, .json = Value::map({{"kind", "help"}, {"text", std::move(text)}})};
}

bool wants_help(const std::vector<std::string>& words) {
  return has_word(words, "--help") || has_word(words, "-h");
}

std::vector<std::string> names_of(const std::vector<Command>& commands) {
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  return names;
}

Outcome incomplete(const std::vector<Command>& family, const std::string& word) {
  return failure({{.code = "usage",
                   .subject = word,
                   .message = fmt::format("`{}` needs a second word", word),
                   .remedy = "use " + list_in_words(names_of(family), "or")}});
}

// The first word may begin the names of several commands, as `simulate` does.
Outcome unknown_command(std::vector<Command> commands, const std::vector<std::string>& words) {
  std::string given = words.front();
  const auto is_outside = [&](const Command& command) {
    return !command.name.starts_with(words.front() + ' ');
  };
  if (!std::ranges::all_of(commands, is_outside)) {
    std::erase_if(commands, is_outside);
    if (wants_help(words)) return help(family_help(commands));
    if (words.size() == 1) return incomplete(commands, given);
    given += ' ' + words[1];
  }
  return failure({{.code = "usage",
                   .subject = given,
                   .message = fmt::format("there is no command `{}`", abbreviate(given)),
                   .remedy = suggest(given, names_of(commands))}});
}

Outcome dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (!words.empty() && words.front() == "--json") std::ranges::rotate(words, words.begin() + 1);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty() || has_word({"--help", "-h", "--json"}, words.front())) {
    return help(overview_help());
  }
  if (words.front() == "--version") {
    return {.text = fmt::format("railyard {}\n", tool_version()),
            .json = Value::map({{"kind", "version"}, {"version", tool_version()}})};
  }
  for (const Command& command : commands) {
    const std::vector<std::string_view> name = split(command.name, ' ');
    if (words.size() < name.size() || !std::equal(name.begin(), name.end(), words.begin()))
      continue;
    if (wants_help(words)) return help(command_help(command));
    return run_command(command, {words.begin() + std::ssize(name), words.end()});
  }
  return unknown_command(commands, words);
}

Outcome dispatch_or_report(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const std::exception& error) {
    return {
        .code = ExitCode::kToolFailure,
        .findings = {{.code = "internal",
                      .subject = "railyard",
                      .message = error.what(),
                      .remedy = "this is a fault in railyard: please report it with the input"}}};
  }
}

void print_findings(const Findings& findings) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool colour = isatty(STDERR_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
  for (size_t i = 0; i < std::min(findings.size(), kMostFindingsShown); ++i) {
    std::fputs((render(findings[i], colour) + '\n').c_str(), stderr);
  }
  if (findings.size() > kMostFindingsShown) {
    const size_t more = findings.size() - kMostFindingsShown;
    std::fputs(fmt::format("and {} more; --json lists them all\n", more).c_str(), stderr);
  }
}

}  // namespace

int run_program(const std::vector<std::string>& words) {
  // A file size limit should fail the write, which is reported, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  const Outcome outcome = dispatch_or_report(words);
  print_findings(outcome.findings);
  const std::string out = has_word(words, "--json")
                              ? write_json(enveloped(outcome.json, outcome.findings))
                              : outcome.text;
  if (std::fwrite(out.data(), 1, out.size(), stdout) != out.size() || std::fflush(stdout) != 0) {
    std::perror("error[cannot-write]: cannot write to standard output");
    return static_cast<int>(ExitCode::kToolFailure);
  }
  return static_cast<int>(outcome.code);
}

}  // namespace railyard
