// The layouts are those of iblinkinfo.c in rdma-core. A row names its far end by LID and
// description, and by GUID only with `--line`, so rows are paired once all have been read.
#include <unordered_set>

#include <fmt/core.h>

#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/infiniband/dump_builder.h"

namespace railyard {
namespace {

constexpr std::string_view kTool = "iblinkinfo";

constexpr int kSeveral = -1;

struct LinkRow {
  IbLink link;
  bool cabled = false;
  std::optional<std::string> own_name{};  // with `--line`
  std::string far_name{};
};

// [0xGUID] ["name"] LID PORT[  ]
bool take_end(LineScanner& scanner, IbPort& port, std::optional<std::string>* name = nullptr) {
  if (scanner.rest().starts_with("0x")) port.guid = scanner.hexadecimal().value_or(0);
  if (name != nullptr && scanner.rest().starts_with('"'))
    *name = scanner.outermost_quote().value_or("");
  const std::optional<int> lid = scanner.number();
  const std::optional<int> number = scanner.number();
  port.lid = lid.value_or(0);
  port.number = number.value_or(0);
  return lid && number && scanner.between("[", "]");
}

// 3  1[  ] ==( 4X 53.125 Gbps Active/  LinkUp)==>  20  1[  ] "cu07 HCA-1" ( Could be 106.25 Gbps)
std::optional<LinkRow> parse_row(std::string_view line) {
  LineScanner scanner(line);
  LineScanner own(scanner.until("==(").value_or(""));
  const std::optional<std::string_view> state = scanner.until("==>");
  LinkRow row;
  if (!state || !take_end(own, row.link.a, &row.own_name)) return std::nullopt;
  if (scanner.take("\"Port not available\"")) return row;
  row.cabled = !scanner.between("[", "]");
  if (row.cabled && !take_end(scanner, row.link.b)) return std::nullopt;
  const std::optional<std::string_view> name = scanner.outermost_quote();
  if (!name || !scanner.rest().ends_with(')')) return std::nullopt;
  row.far_name = *name;
  LineScanner rate(*state);
  const std::string_view width = rate.word();
  row.link.rate = parse_ib_rate(width, rate.rest());
  row.link.active = state->find("Active") != state->npos;
  while (scanner.until("Could be")) {
    // ibsim's ports all claim 12X, which no cable has had for years.
    row.link.could_be_faster = row.link.could_be_faster || scanner.take("4X") ||
                               parse_ib_rate(width, scanner.rest()).speed > row.link.rate.speed;
  }
  return row;
}

class LinkInfoReader {
 public:
  explicit LinkInfoReader(TextStream& text) : text_(text), builder_(text, kTool) {}

  Result<std::vector<FabricDump>> read() && {
    LineCleaner clean;
    for (std::string_view raw; text_.next_line(raw);) {
      const Result<void> taken = take_line(clean(raw).text).and_then([&] {
        return builder_.check_size(std::max(rows_.size(), begun_.size()));
      });
      if (!taken) return fail(taken.error());
    }
    if (const Result<void> whole = text_.status(); !whole) return fail(whole.error());
    if (heading_) return fail(ends_early(text_.here(), kTool, "its last node has no port"));
    if (const Result<void> joined = end_run(); !joined) return fail(joined.error());
    return std::move(builder_).finish();
  }

 private:
  Result<void> take_line(std::string_view line) {
    if (take_heading(line)) return {};
    const bool is_cut = text_.line_is_unfinished() && !line.empty() && is_digit(line[0]);
    if (line.find("==(") == line.npos && !is_cut) {
      builder_.note_warning(line);
      return {};
    }
    std::optional<LinkRow> row = parse_row(line);
    if (!row || (!row->own_name && !heading_ && own_ < 0))
      return fail(malformed_line(text_, kTool, line));
    row->link.line = text_.line_number();
    return take_row(std::move(*row));
  }

  // `Switch: 0xGUID name:` or `CA: name:`. Older releases have no colon after `Switch`.
  bool take_heading(std::string_view line) {
    LineScanner scanner(line);
    const std::string_view word = scanner.word();
    IbNode node{.kind = word == "Router:" ? IbKind::kRouter : IbKind::kAdapter, .listed = true};
    if ((word == "Switch:" || word == "Switch") && scanner.rest().starts_with("0x")) {
      node.kind = IbKind::kSwitch;
      node.guid = scanner.hexadecimal().value_or(0);
    } else if (word != "CA:" && word != "Router:") {
      return false;
    }
    node.description = trim(scanner.rest().substr(0, scanner.rest().rfind(':')));
    heading_ = std::move(node);
    return true;
  }

  Result<void> take_row(LinkRow row) {
    IbPort& port = row.link.a;
    if (row.own_name) heading_ = {.description = *row.own_name, .listed = true};
    if (heading_ && heading_->guid == 0) heading_->guid = port.guid;
    if (heading_) {
      // A port that comes again begins another run.
      const std::string place = fmt::format("{:x} {}", heading_->guid, port.number);
      if (const auto ended = begun_.contains(place) ? end_run() : Result<void>(); !ended)
        return ended;
      begun_.insert(place);
      own_ = builder_.node_for(fmt::format("{:x}", heading_->guid));
      // With `--line` nothing gives the kind, but only a switch's ports share a GUID.
      if (builder_.node(own_).listed) heading_->kind = IbKind::kSwitch;
      builder_.node(own_) = *std::exchange(heading_, std::nullopt);
    }
    port.node = own_;
    if (row.cabled) rows_.push_back(std::move(row));
    return {};
  }

  static std::string end_key(const IbPort& port, const std::string& name) {
    return fmt::format("{} {} {}\n", port.lid, port.number, name);
  }

  void index_rows() {
    for (const LinkRow& row : rows_) {
      const IbPort& own = row.link.a;
      const IbNode& node = builder_.node(own.node);
      const std::string key = end_key(own, node.description) + end_key(row.link.b, row.far_name);
      const auto [entry, is_new] = owners_.try_emplace(key, own.node);
      if (!is_new) entry->second = kSeveral;
      if (node.kind == IbKind::kSwitch)
        owners_.try_emplace(fmt::format("{} {}", own.lid, node.description), own.node);
    }
  }

  int far_node(const LinkRow& row) {
    const IbPort& far = row.link.b;
    std::string key = fmt::format("{:x}", far.guid);
    if (far.guid == 0) {
      key = fmt::format("{} {}", far.lid, row.far_name);
      const std::string& own_name = builder_.node(row.link.a.node).description;
      auto found = owners_.find(end_key(far, row.far_name) + end_key(row.link.a, own_name));
      if (found == owners_.end()) found = owners_.find(key);
      if (found != owners_.end()) return found->second;
    }
    const int index = builder_.node_for(key);
    IbNode& node = builder_.node(index);
    if (node.listed) return index;
    // An adapter has two ports at most.
    if (far.number > 2 || row.far_name.starts_with("MF0;")) node.kind = IbKind::kSwitch;
    node.description = row.far_name;
    node.guid = far.guid;
    return index;
  }

  Result<void> end_run() {
    index_rows();
    for (LinkRow& row : rows_) {
      row.link.b.node = far_node(row);
      if (row.link.b.node == kSeveral) {
        return fail({.code = "ambiguous-dump",
                     .subject = text_.name(),
                     .message = fmt::format("line {} leads to one of several nodes that are called "
                                            "`{}` and have no LID",
                                            row.link.line, abbreviate(row.far_name)),
                     .remedy = "give the output of `ibnetdiscover` or `iblinkinfo --line`",
                     .location = text_.at(row.link.line)});
      }
      if (const Result<void> joined = builder_.connect(row.link); !joined) return joined;
    }
    builder_.expect_both_ends();
    builder_.end_run();
    rows_.clear();
    owners_ = std::unordered_map<std::string, int>();
    begun_ = std::unordered_set<std::string>();
    return {};
  }

  TextStream& text_;
  DumpBuilder builder_;
  std::optional<IbNode> heading_;  // until its first row
  int own_ = -1;
  std::vector<LinkRow> rows_;
  std::unordered_set<std::string> begun_;
  // A node by both ends of one of its rows, and a switch also by its LID and name.
  std::unordered_map<std::string, int> owners_;
};

}  // namespace

bool is_iblinkinfo(std::string_view head) {
  return has_line(head, "==(", [](std::string_view line) { return parse_row(line).has_value(); });
}

Result<std::vector<FabricDump>> read_iblinkinfo(TextStream& text) {
  return LinkInfoReader(text).read();
}

}  // namespace railyard
