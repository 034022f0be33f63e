// The layouts are those of ibnetdiscover.c in rdma-core, and of ibsim's net-examples.
#include <fmt/core.h>

#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/infiniband/dump_builder.h"

namespace railyard {
namespace {

constexpr std::string_view kTool = "ibnetdiscover";
constexpr std::string_view kBanner = "# Topology file: generated";

std::optional<IbKind> kind_named(std::string_view word) {
  if (word == "Switch" || word == "SW") return IbKind::kSwitch;
  if (word == "Ca" || word == "Hca" || word == "CA") return IbKind::kAdapter;
  if (word == "Rt" || word == "RT") return IbKind::kRouter;
  return std::nullopt;
}

// Switch  65 "S-2c5eab0300b87b40"  # "leaf01" enhanced port 0 lid 73 lmc 0
struct Heading {
  IbKind kind;
  std::string_view id;
  std::string_view description;
};

std::optional<Heading> parse_heading(std::string_view line) {
  LineScanner scanner(line);
  const std::optional<IbKind> kind = kind_named(scanner.word());
  const auto id = kind && scanner.number() ? scanner.between("\"", "\"") : std::nullopt;
  if (!id) return std::nullopt;
  return Heading{*kind, *id, scanner.outermost_quote().value_or(*id)};
}

// A net file has names where a dump has `S-` or `H-` and a GUID.
uint64_t guid_in(std::string_view id) {
  if (id.size() != 18 || id[1] != '-') return 0;
  LineScanner scanner(id.substr(2));
  const uint64_t guid = scanner.hexadecimal().value_or(0);
  return scanner.rest().empty() ? guid : 0;
}

// [1][ext 5](e09d7303007a4bd8)
std::optional<IbPort> take_port(LineScanner& scanner) {
  const std::optional<int> number = scanner.take("[") ? scanner.number() : std::nullopt;
  if (!number || !scanner.take("]")) return std::nullopt;
  scanner.between("[ext", "]");
  const std::string_view guid = scanner.between("(", ")").value_or("");
  return IbPort{.number = *number, .guid = LineScanner(guid).hexadecimal().value_or(0)};
}

// # lid 657 lmc 0 "leaf01" lid 73 4xNDR
void take_comment(LineScanner& scanner, IbLink& link) {
  if (!scanner.until("#")) return;
  if (scanner.take("lid")) link.a.lid = scanner.number().value_or(0);
  scanner.outermost_quote();
  if (scanner.take("lid")) link.b.lid = scanner.number().value_or(0);
  const std::string_view rate = scanner.word();
  link.rate = parse_ib_rate(rate, rate.substr(rate.find('x') + 1));
}

// SW  1719 10 0x7cfe9003009ce5b0
struct ListedPort {
  IbKind kind;
  IbPort port;
};

std::optional<ListedPort> take_listed_port(LineScanner& scanner) {
  const std::optional<IbKind> kind = kind_named(scanner.word());
  const std::optional<int> lid = scanner.number();
  const std::optional<int> number = scanner.number();
  const auto guid = scanner.rest().starts_with("0x") ? scanner.hexadecimal() : std::nullopt;
  if (!kind || !lid || !number || !guid) return std::nullopt;
  return ListedPort{*kind, {.number = *number, .lid = *lid, .guid = *guid}};
}

class DiscoveryReader {
 public:
  explicit DiscoveryReader(TextStream& text) : text_(text), builder_(text, kTool) {}

  Result<std::vector<FabricDump>> read() && {
    LineCleaner clean;
    for (std::string_view raw; text_.next_line(raw);) {
      const Result<void> taken =
          take_line(clean(raw).text).and_then([&] { return builder_.check_size(); });
      if (!taken) return fail(taken.error());
    }
    if (const Result<void> whole = text_.status().and_then([&] { return end_run(); }); !whole)
      return fail(whole.error());
    return std::move(builder_).finish();
  }

 private:
  Result<void> take_line(std::string_view line) {
    LineScanner scanner(line);
    if (line.starts_with(kBanner)) {
      const Result<void> ended = end_run();
      promised_ = true;
      return ended;
    }
    if (line.size() > 1 && line[0] == '[' && is_digit(line[1]) && own_ >= 0) return take_link(line);
    if (scanner.take("devid=")) {
      model_ = static_cast<int>(scanner.hexadecimal().value_or(0) & 0xFFFF);
      promised_ = true;
    } else if (const std::optional<Heading> heading = parse_heading(line)) {
      begin_record(*heading);
    } else if (const std::optional<ListedPort> port = take_listed_port(scanner)) {
      if (!is_listed_link(scanner)) return fail(malformed_line(text_, kTool, line));
      return take_listed_link(*port, scanner);
    } else if (text_.line_is_unfinished() && kind_named(LineScanner(line).word())) {
      return fail(malformed_line(text_, kTool, line));
    } else {
      builder_.note_warning(line);
    }
    return {};
  }

  void begin_record(const Heading& heading) {
    own_ = builder_.node_for(heading.id);
    builder_.node(own_) = {heading.kind, std::string(trim(heading.description)),
                           guid_in(heading.id), std::exchange(model_, 0), true};
    promised_ = false;
  }

  Result<void> take_link(std::string_view line) {
    LineScanner scanner(line);
    const std::optional<IbPort> own = take_port(scanner);
    // Not a port, but a shell's `[1]+ Done` or a time stamp.
    if (!scanner.rest().empty() && line.find('"') == line.npos && !text_.line_is_unfinished())
      return {};
    const std::optional<std::string_view> id = scanner.between("\"", "\"");
    const std::optional<IbPort> far = take_port(scanner);
    if (!own || !id || !far) return fail(malformed_line(text_, kTool, line));
    IbLink link{.a = *own, .b = *far, .line = text_.line_number()};
    link.a.node = own_;
    link.b.node = builder_.node_for(*id);
    take_comment(scanner, link);
    if (text_.line_is_unfinished() && has_rates_ && !link.rate.stated())
      return fail(malformed_line(text_, kTool, line));
    has_rates_ = link.rate.stated();
    if (IbNode& node = builder_.node(link.b.node); !node.listed) node.description = *id;
    return builder_.connect(link);
  }

  // 4x EDR - CA 134 1 0x7cfe9003003b4bde ( 'leaf01' - 'o0001 HCA-1' ), or 4x ??? 'leaf01'
  static bool is_listed_link(LineScanner scanner) {
    const std::string_view rest = scanner.rest();
    scanner.word();
    scanner.word();
    if (!scanner.take("-")) return scanner.between("'", "'").has_value();
    return take_listed_port(scanner) && scanner.between("( '", "' - '") && rest.ends_with("' )");
  }

  Result<void> take_listed_link(const ListedPort& own, LineScanner& scanner) {
    const std::string_view width = scanner.word();
    IbLink link{.rate = parse_ib_rate(width, scanner.word()), .line = text_.line_number()};
    if (!scanner.take("-")) {
      const std::string_view name = scanner.rest().substr(1, scanner.rest().rfind('\'') - 1);
      if (own.kind == IbKind::kSwitch) place(own, name);
      return {};
    }
    const ListedPort far = *take_listed_port(scanner);
    link.a = place(own, *scanner.between("( '", "' - '"));
    link.b = place(far, scanner.rest().substr(0, scanner.rest().rfind("' )")));
    return builder_.connect(link);
  }

  IbPort place(const ListedPort& listed, std::string_view description) {
    IbPort port = listed.port;
    port.node = builder_.node_for(fmt::format("{:x}", port.guid));
    builder_.node(port.node) = {listed.kind, std::string(trim(description)), port.guid, 0, true};
    return port;
  }

  // Every node has a record, so a cut leaves one without, or the last one short of a port.
  Result<void> end_run() {
    const auto cut = [&](const std::string& cause) {
      return fail(ends_early(text_.here(), kTool, cause));
    };
    const FabricDump& dump = builder_.dump();
    for (const IbLink& link : dump.links) {
      const IbNode& far = dump.nodes[link.b.node];
      if (far.listed && (link.from_both_ends || link.b.node != own_)) continue;
      return cut(fmt::format("line {} leads to `{}`, and the file ends without its {}", link.line,
                             abbreviate(far.description),
                             far.listed ? fmt::format("port {}", link.b.number) : "record"));
    }
    if (promised_) return cut("it ends before a node's record");
    if (own_ >= 0 && dump.links.empty() && dump.nodes[own_].kind == IbKind::kSwitch)
      return cut("it lists no link");
    if (own_ < 0) builder_.expect_both_ends();
    builder_.end_run();
    own_ = -1;
    return {};
  }

  TextStream& text_;
  DumpBuilder builder_;
  int own_ = -1;  // whose record this is
  int model_ = 0;
  bool promised_ = false;  // a record has been announced
  bool has_rates_ = false;
};

}  // namespace

bool is_ibnetdiscover(std::string_view head) {
  const auto is_listing = [](std::string_view line) {
    LineScanner scanner(line);
    return take_listed_port(scanner).has_value();
  };
  const auto is_heading = [](std::string_view line) { return parse_heading(line).has_value(); };
  return head.find(kBanner) != head.npos || has_line(head, "Switch", is_heading) ||
         has_line(head, "Hca", is_heading) || has_line(head, "Ca\t", is_heading) ||
         has_line(head, "' - '", is_listing);
}

Result<std::vector<FabricDump>> read_ibnetdiscover(TextStream& text) {
  return DiscoveryReader(text).read();
}

}  // namespace railyard
