#include "catalog/catalog.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/yaml.h"
#include "base/files.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/catalog/entry_page.h"
#include "cli/catalog/tables.h"
#include "cli/commands.h"
#include "design/spec/spec.h"

namespace railyard {
namespace {

struct Page {
  std::string text;
  Value entry;
};

// One kind of entry, whatever its type.
struct Kind {
  std::string key;
  std::function<std::string()> table;
  std::function<Value()> entries;
  std::function<Result<Page>(const Value& id)> page;
};

template <typename Entry>
Page page_for(const CatalogEntry& names, const Entry& entry) {
  Value written = to_value(entry);
  return {entry_page(names, written), std::move(written)};
}

template <typename Entry>
Result<Page> page_of(const Shelf<Entry>& shelf, const Value& id) {
  return shelf.look_up(id.text(), id.location()).map([](const Entry& entry) {
    return page_for(entry, entry);
  });
}

Result<Page> page_of(const std::vector<ModelPreset>& models, const Value& id) {
  const ModelPreset* model = find_model(id.text(), models);
  if (model == nullptr) {
    return fail(unknown_entry("model", id.text(), model_ids(models), id.location()));
  }
  return page_for({.id = model->id, .aliases = model->aliases}, *model);
}

Result<Page> page_of(const std::vector<SoftwareStack>& releases, const Value& id) {
  return find_software(releases, id.text(), id.location()).map([](const SoftwareStack& release) {
    return page_for({.id = release.release(), .name = release.name}, release);
  });
}

template <typename Entries>
Kind kind_of(std::string_view key, const Entries& entries) {
  return {.key = std::string(key),
          .table = [&entries] { return table_of(entries); },
          .entries =
              [&entries] {
                Value list = Value::list();
                for (const auto& entry : entries) list.push(to_value(entry));
                return list;
              },
          .page = [&entries](const Value& id) { return page_of(entries, id); }};
}

std::vector<Kind> kinds_in(const Catalog& catalog) {
  std::vector<Kind> kinds;
  for_each_shelf(catalog, [&](std::string_view key, const auto& shelf) {
    kinds.push_back(kind_of(key, shelf));
  });
  kinds.push_back(kind_of("models", catalog.models));
  kinds.push_back(kind_of("software", catalog.software));
  return kinds;
}

bool is_called(const Kind& kind, const std::string& word) {
  const std::string stem = word.ends_with('y') ? word.substr(0, word.size() - 1) + 'i' : word;
  return kind.key == word || kind.key == stem + 's' || kind.key == stem + "es";
}

Finding unknown_kind(const std::vector<Kind>& kinds, const Value& given) {
  std::vector<std::string> keys;
  std::string remedy;
  for (const Kind& kind : kinds) {
    keys.push_back(kind.key);
    if (remedy.empty() && kind.page(given)) {
      remedy = fmt::format("run `railyard catalog {} {}`", kind.key, abbreviate(given.text()));
    }
  }
  return {.code = "unknown-kind",
          .subject = "KIND",
          .message = fmt::format("the catalog has no kind of entry called {}", in_words(given)),
          .remedy = remedy.empty() ? suggest(given.text(), keys) : remedy,
          .location = given.location()};
}

Outcome list(const std::vector<Kind>& kinds) {
  Outcome outcome;
  for (const Kind& kind : kinds) {
    outcome.text += fmt::format("{}\n{}\n", kind.key, kind.table());
    outcome.json.set(kind.key, kind.entries());
  }
  outcome.text += fmt::format("For an entry's figures and sources: railyard catalog {} NAME\n",
                              kinds.size() == 1 ? kinds.front().key : "KIND");
  return outcome;
}

Outcome show(const Kind& kind, const Value& id) {
  Result<Page> page = kind.page(id);
  if (!page) return failure(page.error());
  return {.text = std::move(page->text),
          .json = Value::map({{kind.key, Value::list({std::move(page->entry)})}})};
}

Result<Catalog> catalog_of_spec(const std::string& path) {
  return read_source(path, kLargestSpec).and_then(parse_yaml).and_then([](const Value& spec) {
    const Value* section = spec.find("catalog");
    return with_overrides(shipped_catalog(), section != nullptr ? *section : Value());
  });
}

Outcome run_catalog(const Arguments& arguments) {
  const std::optional<std::string> spec = arguments.one("--spec");
  const Result<Catalog> catalog = spec ? catalog_of_spec(*spec) : shipped_catalog();
  if (!catalog) return failure(catalog.error());
  const std::vector<Kind> kinds = kinds_in(*catalog);
  const std::optional<std::string> word = arguments.one("KIND");
  if (!word) return list(kinds);
  const auto kind =
      std::ranges::find_if(kinds, [&](const Kind& each) { return is_called(each, lower(*word)); });
  if (kind == kinds.end()) return failure({unknown_kind(kinds, arguments.value("KIND"))});
  return arguments.has("NAME") ? show(*kind, arguments.value("NAME")) : list({*kind});
}

}  // namespace

Command catalog_command() {
  return {
      .name = "catalog",
      .summary = "List the GPUs, nodes, offers and models that railyard knows",
      .example = "railyard catalog offers BM.GPU.H100.8",
      .options = {{"KIND", "",
                   "the kind to list: gpus, nodes, switches, adapters, cables, optics, storage, "
                   "providers, offers, facilities, models or software (default all)"},
                  {"NAME", "", "the entry to show, with the source of each figure"},
                  {"--spec", "SPEC", "a spec whose `catalog` section is applied first"}},
      .run = run_catalog};
}

}  // namespace railyard
