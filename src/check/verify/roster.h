// Which of the design's nodes a host or a file stands for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace railyard {

struct EvidenceFile;

class Roster {
 public:
  explicit Roster(std::vector<std::string> nodes);

  int size() const { return static_cast<int>(nodes_.size()); }
  const std::string& name(int node) const { return nodes_[node]; }

  // By name, whatever its case or domain; or as `adopt` has settled.
  std::optional<int> find(std::string_view host) const;

  // Says that a host of another name is this node, as the cabling can tell.
  void adopt(std::string_view host, int node);

  // As `find`. But while no evidence has used a name of the design's, the site is taken to have its
  // own, and each new one gets the next free node. Nothing for a stranger, or one too many.
  std::optional<int> admit(std::string_view host);

  // For a file that does not name its host: by its path (`nodes/HOST/...`, or a node's name within
  // it), and otherwise each such file of a format is one more node.
  std::optional<int> admit(const EvidenceFile& file);

  // The name under which the evidence knows a node.
  const std::string& seen_as(int node) const {
    return aliases_[node].empty() ? nodes_[node] : aliases_[node];
  }

  // Notes that the site uses the design's names, if this path holds one.
  void notice(const EvidenceFile& file);

  bool uses_our_names() const { return uses_our_names_; }
  // Whether `admit` has given a host, or a file that names none, the next free node.
  bool has_guessed() const { return has_guessed_; }
  // Forgets which host and file is which node, but not that the site uses the design's names.
  void start_again();

 private:
  struct Match {
    int node;
    bool by_our_name;
  };
  const Match* match_of(std::string_view host) const;
  const Match* named_in(const std::string& path) const;

  std::vector<std::string> nodes_;
  std::vector<std::string> aliases_;
  std::unordered_map<std::string, Match> by_key_;
  std::map<std::string_view, std::map<std::string, int>> nameless_;  // by format, then path
  bool uses_our_names_ = false;
  bool has_guessed_ = false;
  int next_free_ = 0;
};

}  // namespace railyard
