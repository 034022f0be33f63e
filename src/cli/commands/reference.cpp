// `init`, `schema`, `completion` and `man`: each prints a file that is compiled in.
#include "cli/reference/reference.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/document/yaml.h"
#include "base/embedded_text.h"
#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/choice.h"
#include "cli/commands.h"

namespace railyard {
namespace {

Outcome printed(std::string text) {
  return {.text = text, .json = Value::map({{"text", std::move(text)}})};
}

Outcome run_init(const Arguments& arguments) {
  Outcome outcome = printed(reference_text("starter.yaml"));
  const std::string path = arguments.one("--output").value_or("-");
  if (path == "-") return outcome;
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    return failure({{.code = "file-exists",
                     .subject = "--output",
                     .message = fmt::format("`{}` is there already", path),
                     .remedy = "choose another name"}});
  }
  if (const Result<void> saved = write_atomically(path, outcome.text); !saved)
    return failure(saved.error());
  outcome.text =
      fmt::format("Wrote {0}.\n\nNext: edit it, and run `railyard plan {0}`.\n", printable(path));
  return outcome;
}

Outcome run_schema(const Arguments& arguments) {
  const Result<std::string> kind = one_of(arguments, "KIND", {"spec", "design"});
  if (!kind) return failure(kind.error());
  const std::string path = *kind + ".schema.yaml";
  Value schema = parse_yaml(make_source(path, reference_text(path))).value();
  schema.erase("definitions");  // only what YAML aliases refer to
  return {.text = write_json(schema), .json = Value::map({{"schema", schema}})};
}

Outcome run_completion(const Arguments& arguments) {
  const Result<std::string> shell = one_of(arguments, "SHELL", {"bash", "zsh"});
  if (!shell) return failure(shell.error());
  const std::optional<std::string> line = arguments.one("--line");
  if (!line) return printed(reference_text("completion." + *shell));
  std::string words;
  for (const std::string& word : completions(all_commands(), *line)) words += word + '\n';
  return printed(words);
}

}  // namespace

std::string reference_text(std::string_view path) {
  return std::string(embedded_text(embedded_reference(), path));
}

Command init_command() {
  return {.name = "init",
          .summary = "Write a commented spec to start from",
          .example = "railyard init -o spec.yaml",
          .options = {{"-o,--output", "FILE", "save it as a new file, and do not print it"}},
          .run = run_init};
}

Command schema_command() {
  return {.name = "schema",
          .summary = "Print the JSON Schema of a spec or a design",
          .example = "railyard schema spec > spec.schema.json",
          .options = {{"KIND", "", "spec or design", true}},
          .run = run_schema};
}

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a shell's completion script",
          .example = "source <(railyard completion bash)",
          .options = {{"SHELL", "", "bash or zsh", true},
                      {"--line", "TEXT",
                       "print the words that could end this line, as the script asks"}},
          .run = run_completion};
}

Command man_command() {
  return {.name = "man",
          .summary = "Print the manual page, with every command and flag",
          .example = "railyard man | man -l -",
          .options = {},
          .run = [](const Arguments& /*arguments*/) { return printed(man_page(all_commands())); }};
}

}  // namespace railyard
