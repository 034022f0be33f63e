#include "cli/catalog/entry_page.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "base/text_table.h"

namespace railyard {
namespace {

constexpr int kPageWidth = 96;

std::string figure_text(const Value& value) {
  if (value.is_number()) return fmt::format("{:.10g}", value.number());
  if (value.is_scalar()) return value.text();
  std::vector<std::string> items;
  for (const Value& item : value.items()) items.push_back(figure_text(item));
  return join(items, ", ");
}

class Page {
 public:
  explicit Page(const CatalogEntry& entry) : entry_(entry) {
    table_.add({"Key", "Value", entry.sources.empty() ? "" : "Grade"});
  }

  void add_figures(const Value& figures, const std::string& prefix) {
    for (const Value::Entry& figure : figures.entries()) {
      const std::string path = prefix + figure.key;
      if (figure.value.is_map()) {
        add_figures(figure.value, path + '.');
      } else if (is_figure(path)) {
        table_.add({path, figure_text(figure.value), credit(path)});
      }
    }
  }

  std::string render() const {
    std::string text = table_.render();
    if (!citations_.empty()) text += "\nSources\n";
    for (size_t i = 0; i < citations_.size(); ++i) {
      text += fmt::format("  [{}] {}\n", i + 1, printable(citations_[i]));
    }
    return text;
  }

 private:
  // "secondary [2]"
  std::string credit(const std::string& path) {
    if (entry_.sources.empty()) return "";
    const Provenance from = provenance_of(entry_, path);
    if (from.source.empty()) return std::string(name_of(from.grade));
    const std::string citation = from.source + (from.date.empty() ? "" : " (" + from.date + ')');
    const size_t index = std::ranges::find(citations_, citation) - citations_.begin();
    if (index == citations_.size()) citations_.push_back(citation);
    return fmt::format("{} [{}]", name_of(from.grade), index + 1);
  }

  const CatalogEntry& entry_;
  TextTable table_{"lll"};
  std::vector<std::string> citations_;
};

}  // namespace

std::string entry_page(const CatalogEntry& entry, const Value& figures) {
  std::string heading = entry.id;
  if (!entry.name.empty() && entry.name != entry.id) heading += ": " + entry.name;
  if (!entry.aliases.empty()) heading += fmt::format(" (also {})", join(entry.aliases, ", "));
  std::string text = printable(heading) + '\n';
  if (!entry.note.empty()) text += wrap(printable(entry.note), kPageWidth) + '\n';
  Page page(entry);
  page.add_figures(figures, "");
  return text + '\n' + page.render();
}

}  // namespace railyard
