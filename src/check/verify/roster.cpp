#include "check/verify/roster.h"

#include <ranges>

#include "base/text.h"
#include "check/verify/evidence.h"

namespace railyard {

Roster::Roster(std::vector<std::string> nodes) : nodes_(std::move(nodes)), aliases_(nodes_.size()) {
  for (int node = 0; node < size(); ++node) by_key_.emplace(lower(nodes_[node]), Match{node, true});
  // A short name stands for its node, unless two share it.
  std::unordered_map<std::string, int> shortened;
  for (int node = 0; node < size(); ++node) {
    const auto [entry, is_new] = shortened.emplace(lower(split(nodes_[node], '.').front()), node);
    if (!is_new) entry->second = -1;
  }
  for (const auto& [key, node] : shortened) {
    if (node >= 0) by_key_.emplace(key, Match{node, true});
  }
}

const Roster::Match* Roster::match_of(std::string_view host) const {
  auto found = by_key_.find(lower(host));
  if (found == by_key_.end()) found = by_key_.find(lower(host.substr(0, host.find('.'))));
  return found == by_key_.end() ? nullptr : &found->second;
}

std::optional<int> Roster::find(std::string_view host) const {
  const Match* match = match_of(host);
  return match ? std::optional(match->node) : std::nullopt;
}

void Roster::adopt(std::string_view host, int node) {
  if (by_key_.emplace(lower(host), Match{node, false}).second) aliases_[node] = host;
}

std::optional<int> Roster::admit(std::string_view host) {
  if (const Match* match = match_of(host)) {
    uses_our_names_ = uses_our_names_ || match->by_our_name;
    return match->node;
  }
  while (next_free_ < size() && !aliases_[next_free_].empty()) ++next_free_;
  if (uses_our_names_ || next_free_ == size()) return std::nullopt;
  adopt(host, next_free_);
  has_guessed_ = true;
  return next_free_;
}

// A name may hold the very signs that part a file's name, so every run of its words is tried.
const Roster::Match* Roster::named_in(const std::string& path) const {
  const std::vector<std::string_view> steps = split(path, '/');
  for (const std::string_view step : std::views::reverse(steps) | std::views::take(2)) {
    std::vector<size_t> cuts{0};
    for (size_t at = 0; at < step.size(); ++at) {
      if (step[at] == '-' || step[at] == '_' || step[at] == '.') cuts.push_back(at + 1);
    }
    cuts.push_back(step.size() + 1);
    for (size_t words = cuts.size() - 1; words > 0; --words) {
      for (size_t first = 0; first + words < cuts.size(); ++first) {
        const auto found =
            by_key_.find(lower(step.substr(cuts[first], cuts[first + words] - cuts[first] - 1)));
        if (found != by_key_.end()) return &found->second;
      }
    }
  }
  return nullptr;
}

void Roster::notice(const EvidenceFile& file) {
  const Match* match = named_in(file.path);
  uses_our_names_ = uses_our_names_ || (match != nullptr && match->by_our_name);
}

void Roster::start_again() {
  Roster fresh(nodes_);
  fresh.uses_our_names_ = uses_our_names_;
  *this = std::move(fresh);
}

std::optional<int> Roster::admit(const EvidenceFile& file) {
  if (const std::string host = host_of_folder(file.path); !host.empty()) return admit(host);
  if (const Match* match = named_in(file.path)) return match->node;
  if (uses_our_names_ && size() > 1) return std::nullopt;
  has_guessed_ = has_guessed_ || size() > 1;
  std::map<std::string, int>& files = nameless_[file.format];
  const int node = files.emplace(file.path, static_cast<int>(files.size())).first->second;
  return node < size() ? std::optional(node) : std::nullopt;
}

}  // namespace railyard
