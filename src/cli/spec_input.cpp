#include "cli/spec_input.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "base/document/yaml.h"
#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "design/spec/override.h"
#include "emit/shell.h"

namespace railyard {
namespace {

struct KeyFlag {
  std::string_view name;
  std::string_view placeholder;  // ends in `,...` where commas separate choices
  std::string_view key;
  std::string_view help;
};

// A comma in a number separates thousands, so a list of numbers is written `[64,128]`.
constexpr auto kKeyFlags = std::to_array<KeyFlag>({
    {"--model", "NAME", "model",
     "a preset from `railyard catalog models`, a Hugging Face config.json, or a size such as 30B"},
    {"--tokens", "N", "training.tokens",
     "the tokens to train on, such as 2T or 300B (default as many as --budget buys)"},
    {"--sequence-length", "N", "training.sequence_length",
     "the tokens in one sequence, such as 8192 or 128k (default the model's recipe)"},
    {"--global-batch-seqs", "N", "training.global_batch_seqs",
     "the sequences in one optimizer step (default the model's recipe)"},
    {"--precision", "NAME,...", "training.precision",
     "the precision to train in: bf16, fp16 or fp8 (default bf16)"},
    {"--software", "NAME,...", "training.software",
     "the framework, from `railyard catalog software` (default megatron-core)"},
    {"--deadline", "TIME", "goal.deadline",
     "the longest that the run may take, such as 45d or '6 weeks'"},
    {"--budget", "USD", "goal.budget", "the most that the run may cost, such as 400k or 8M"},
    {"--confidence", "SHARE", "goal.confidence",
     "the chance of keeping to the deadline and the budget (default 0.9)"},
    {"--minimize", "NAME", "goal.minimize",
     "what to make least, which with a deadline is by default the cost: cost, time, energy or "
     "gpus"},
    {"--gpu", "NAME,...", "cluster.gpu", "the GPUs to choose among, such as h100-sxm,b200"},
    {"--hosting", "NAME,...", "cluster.hosting",
     "the providers to choose among, such as aws,oci; `owned` buys the cluster"},
    {"--offer", "NAME,...", "cluster.offer", "the offers to choose among, such as BM.GPU.H100.8"},
    {"--pricing", "NAME,...", "cluster.pricing",
     "the rates to choose among, such as on-demand,1-year,spot"},
    {"--nodes", "N", "cluster.nodes", "the nodes that run the job, or a list such as '[64,128]'"},
    {"--gpus", "N", "cluster.gpus", "the GPUs that run the job, in place of --nodes"},
    {"--calibration", "FILE", "calibration", "a profile that `railyard calibrate` saved"},
});

constexpr std::string_view kSet = "--set";

Value part_of(const Value& whole, std::string_view text, size_t offset) {
  Value part = Value::plain(std::string(trim(text)));
  Location at = whole.location();
  at.column += static_cast<int>(offset);
  at.length = static_cast<int>(text.size());
  part.set_location(std::move(at));
  return part;
}

Result<Value> parse_flag_value(const Value& given, bool split_at_commas) {
  const std::string text = given.text();
  if (text.starts_with('[') || text.starts_with('{')) {
    return parse_yaml(make_source("<command line>", text));
  }
  if (!split_at_commas || text.find(',') == std::string::npos) return given;
  Value list = Value::list();
  list.set_location(given.location());
  for (const std::string_view item : split(text, ',')) {
    list.push(part_of(given, item, item.data() - text.data()));
  }
  return list;
}

struct Setting {
  std::string key;
  Value text;
};

Result<Setting> parse_setting(std::string_view flag, const std::string& setting,
                              std::string_view example) {
  const Value given = Arguments{{{std::string(flag), {setting}}}}.value(flag);
  const size_t equals = setting.find('=');
  if (equals == std::string::npos || equals == 0 ||
      std::ranges::count(setting.substr(0, equals), '.') > 100) {
    return fail({.code = "usage",
                 .subject = std::string(flag),
                 .message = fmt::format("`{}` takes KEY=VALUE, not {}", flag, in_words(given)),
                 .remedy = fmt::format("write it as `{} {}`", flag, example),
                 .location = given.location()});
  }
  const std::string_view whole = setting;
  return Setting{std::string(trim(whole.substr(0, equals))),
                 part_of(given, whole.substr(equals + 1), equals + 1)};
}

Result<void> apply_setting(Value& document, const std::string& text) {
  return parse_setting(kSet, text, "layout.tp=8").and_then([&](const Setting& setting) {
    return parse_flag_value(setting.text, false).map([&](const Value& value) {
      override_key(document, setting.key, value);
    });
  });
}

std::vector<std::string_view> split_outside_brackets(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' || text[i] == '{') ++depth;
    if (text[i] == ']' || text[i] == '}') --depth;
    if (text[i] != ',' || depth > 0) continue;
    items.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  items.push_back(text.substr(start));
  return items;
}

// The `024` of `1,024`.
bool is_rest_of_thousands(std::string_view item) {
  return item.size() >= 3 && item[0] == '0' && is_digit(item[1]) && is_digit(item[2]);
}

// `--vary cluster.hosting` stands for every provider that has an offer, and likewise for the GPUs.
std::string with_every_value(const std::string& key) {
  std::set<std::string> names;
  for (const Offer& offer : shipped_catalog().offers) {
    if (key == "cluster.hosting") names.insert(offer.provider);
    if (key == "cluster.gpu") names.insert(offer.shape.gpu);
  }
  return names.empty() ? key : key + '=' + join({names.begin(), names.end()}, ",");
}

Findings apply_flags(Value& document, const Arguments& arguments) {
  Findings errors;
  for (const KeyFlag& flag : kKeyFlags) {
    if (!arguments.has(flag.name)) continue;
    const bool is_list = flag.placeholder.ends_with(",...");
    if (const Result<Value> value = parse_flag_value(arguments.value(flag.name), is_list)) {
      override_key(document, flag.key, *value);
    } else {
      append(errors, value.error());
    }
  }
  if (arguments.has("--seed") && document.find("jobs") != nullptr) {
    override_key(document, "seed", arguments.value("--seed"));
  }
  for (const std::string& setting : arguments.all(kSet)) {
    if (const Result<void> set = apply_setting(document, setting); !set) {
      append(errors, set.error());
    }
  }
  return errors;
}

std::filesystem::path path_named_by(const Value& value) {
  const std::string text = value.text();
  if (const char* home = std::getenv("HOME"); home != nullptr && text.starts_with("~/")) {
    return std::filesystem::path(home) / text.substr(2);
  }
  // The names of the command line and of standard input have no folder, and so mean this one.
  const Source& written_in = value.location().source;
  return std::filesystem::path(written_in ? written_in->name : "").parent_path() / text;
}

}  // namespace

std::vector<Option> spec_options() {
  std::vector<Option> options{
      {"SPEC", "", "a spec in YAML or JSON, or - for standard input; flags override it"}};
  for (const KeyFlag& flag : kKeyFlags) {
    options.push_back(
        {std::string(flag.name), std::string(flag.placeholder), std::string(flag.help)});
  }
  options.push_back({.name = std::string(kSet),
                     .placeholder = "KEY=VALUE",
                     .help = "set any key of the spec, such as layout.tp=8 or prices.discount=30%",
                     .repeats = true});
  return options;
}

bool has_spec_flags(const Arguments& arguments) {
  return arguments.has(kSet) || std::ranges::any_of(kKeyFlags, [&](const KeyFlag& flag) {
           return arguments.has(flag.name);
         });
}

std::string flag_for(std::string_view key, std::string_view value) {
  const auto* flag = std::ranges::find(kKeyFlags, key, &KeyFlag::key);
  if (flag == kKeyFlags.end()) {
    return fmt::format("{} {}={}", kSet, key, shell_word(value));
  }
  return fmt::format("{} {}", flag->name, shell_word(value));
}

Result<Variation> parse_variation(const std::string& text) {
  const Result<Setting> setting =
      parse_setting("--vary", with_every_value(text), "goal.deadline=30d,45d,60d");
  if (!setting) return fail(setting.error());
  const std::string list = setting->text.text();
  Variation variation{.key = setting->key};
  for (const std::string_view item : split_outside_brackets(list)) {
    const Value part = part_of(setting->text, item, item.data() - list.data());
    if (is_rest_of_thousands(item)) {
      return fail({.code = "usage",
                   .subject = "--vary",
                   .message = fmt::format("{} looks like the rest of a number", in_words(part)),
                   .remedy = "here a comma separates values, so write 1024 for 1,024",
                   .location = part.location()});
    }
    Result<Value> value = parse_flag_value(part, false);
    if (!value) return fail(value.error());
    variation.values.push_back(std::move(*value));
    variation.spellings.emplace_back(trim(item));
  }
  return variation;
}

Result<Value> read_spec_document(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.one("SPEC");
  if (!path && !has_spec_flags(arguments)) {
    return fail({.code = "usage",
                 .subject = "SPEC",
                 .message = "give a spec, or a model and a number of tokens",
                 .remedy = "for example `--model llama3-70b --tokens 2T --deadline 45d`"});
  }
  Result<Value> document = path ? read_source(*path, kLargestSpec).and_then(parse_yaml) : Value();
  // A file that is no map is refused as it is, and must not be replaced by the flags.
  if (!document || !(document->is_map() || document->is_null())) return document;
  if (Findings errors = apply_flags(*document, arguments); !errors.empty()) {
    return fail(std::move(errors));
  }
  return document;
}

FileLoader file_loader(std::vector<std::string>& opened) {
  return [&opened](const Value& value, Bytes largest) {
    std::filesystem::path path = path_named_by(value);
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) path /= "config.json";
    opened.push_back(path.string());
    return read_source(path.string(), largest);
  };
}

}  // namespace railyard
