// The check `storage` of `verify`.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/storage/io_findings.h"
#include "check/storage/io_sample.h"
#include "design/design.h"
#include "readers/benchmarks/log_words.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

// The acceptance job's `storage/fio-read-HOST.json`.
std::string host_in_name(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename().string();
  for (const std::string_view start : {"fio-read-", "fio-write-"}) {
    const size_t end = name.rfind(".json");
    if (name.starts_with(start) && end != std::string::npos)
      return name.substr(start.size(), end - start.size());
  }
  return "";
}

// `/data2` is not under `/data`.
bool lies_under(const std::string& target, const std::string& folder) {
  return target == folder || target.starts_with(folder + '/');
}

bool names_any(const std::string& target, std::initializer_list<std::string_view> signs) {
  const std::string path = lower(target);
  return std::ranges::any_of(signs, [&](std::string_view sign) { return mentions(path, sign); });
}

Result<IoBenchmark> read_benchmark(std::string_view format, TextStream& text) {
  if (format == kFioFormat) return read_fio(text);
  return format == kIorFormat ? read_ior(text) : read_gdsio(text);
}

class StorageCheck {
 public:
  explicit StorageCheck(Examination& examination)
      : examination_(examination),
        design_(examination.design),
        has_file_system_(design_.storage.tier(StorageKind::kParallelFileSystem) != nullptr) {}

  CheckResult run(std::span<const EvidenceFile> files) && {
    for (const EvidenceFile& file : files) {
      const Result<void> read = file.open().and_then([&](TextStream text) {
        return file.format == kGdscheckFormat ? read_platforms(text, file)
                                              : read_results(text, file);
      });
      if (!read) append(result_.unreadable, read.error());
    }
    for (auto& [key, fault] : alike_) add_for_nodes(std::move(fault));
    if (samples_.empty() && nodes_by_test_.empty()) return std::move(result_);
    const std::optional<double> reads = judge_file_system(design_, samples_, false, result_.faults);
    const std::optional<double> writes = judge_file_system(design_, samples_, true, result_.faults);
    judge_storage_nodes(examination_, samples_, result_.faults);
    note_untested();
    cover(reads >= 1 || writes >= 1);
    result_.summary = counted(std::ssize(samples_), "result");
    if (has_platforms_) result_.summary += " and gdscheck";
    if (reads || writes) {
      result_.summary += fmt::format(
          "; the file system is at {} of its floor",
          format_percent(std::min(reads.value_or(HUGE_VAL), writes.value_or(HUGE_VAL))));
    }
    return std::move(result_);
  }

 private:
  std::optional<int> node_of(const std::string& told, const EvidenceFile& file) {
    return examination_.node_of(told.empty() ? host_in_name(file.path) : told, file);
  }

  bool is_shared(const IoResult& result, const EvidenceFile& file) const {
    if (!has_file_system_) return false;
    const std::string& target = result.target;
    if (file.format == kIorFormat || lies_under(target, design_.spec.deploy.shared_path))
      return true;
    if (lies_under(target, design_.spec.deploy.scratch_path) || lies_under(target, "/dev"))
      return false;
    if (!host_in_name(file.path).empty() ||
        names_any(target, {"lustre", "gpfs", "weka", "vast", "beegfs", "nfs", "fsx", "shared"})) {
      return true;
    }
    if (result.on_block_device || names_any(target, {"nvme", "raid", "local"})) return false;
    // Where the acceptance job runs each of them.
    if (file.format == kGdsioFormat) return design_.storage.path.gpudirect;
    return host_of_folder(file.path).empty();
  }

  Result<void> read_results(TextStream& text, const EvidenceFile& file) {
    Result<IoBenchmark> benchmark = read_benchmark(file.format, text);
    if (!benchmark) return fail(benchmark.error());
    const bool of_many = file.format == kIorFormat && has_file_system_;
    if (std::optional<Finding> failure = io_failure_of(*benchmark, file.format)) {
      const std::optional<int> node =
          of_many ? std::nullopt : node_of(benchmark->failures.front().host, file);
      if (node) failed_.insert(*node);
      gather(std::string(file.format), std::move(*failure), node);
      return {};
    }
    for (IoResult& result : benchmark->results) {
      IoSample sample{.tool = file.format, .shared = is_shared(result, file)};
      if (!of_many) sample.node = node_of(result.host, file);
      if (!of_many && !sample.node) continue;
      if (sample.node) {
        nodes_by_test_[fmt::format("{} {} {}", sample.tool, sample.shared, result.writes)].insert(
            *sample.node);
      }
      sample.result = std::move(result);
      samples_.push_back(std::move(sample));
    }
    return {};
  }

  Result<void> read_platforms(TextStream& text, const EvidenceFile& file) {
    const Result<std::vector<GdsPlatform>> platforms = read_gdscheck(text);
    if (!platforms) return fail(platforms.error());
    const bool relies = design_.storage.path.gpudirect;
    for (const GdsPlatform& platform : *platforms) {
      const std::optional<int> node = node_of(platform.host, file);
      if (!node) continue;
      has_platforms_ = true;
      nodes_by_test_["gdscheck"].insert(*node);
      std::optional<Finding> obstacle =
          gds_obstacle(platform, has_file_system_ ? GdsUse::kFileSystem : GdsUse::kDrives);
      if (!obstacle || (!relies && platform.verified)) continue;
      const std::string cause = obstacle->remedy;
      obstacle->severity = relies ? Severity::kError : Severity::kWarning;
      obstacle->message +=
          relies ? "; the design relies on it" : "; the design does not rely on it";
      if (relies) obstacle->remedy += "; or plan again with `data.gpudirect: false`";
      gather(cause, std::move(*obstacle), node);
    }
    return {};
  }

  // The same trouble on many nodes is one finding.
  void gather(const std::string& cause, Finding finding, std::optional<int> node) {
    Fault& fault = alike_.try_emplace(cause, Fault{std::move(finding)}).first->second;
    if (node) fault.nodes.push_back(*node);
  }

  void add_for_nodes(Fault fault) {
    std::vector<std::string> names;
    for (const int node : std::set(fault.nodes.begin(), fault.nodes.end())) {
      names.push_back(examination_.roster.seen_as(node));
    }
    if (!names.empty()) {
      fault.finding.subject = abbreviate(compress_hostlist(names), 200);
      fault.finding.message = fault.finding.subject + ": " + fault.finding.message;
    }
    result_.faults.push_back(std::move(fault));
  }

  void note_untested() {
    const auto tested = [&](bool writes) {
      return std::ranges::any_of(samples_, [&](const IoSample& sample) {
        return sample.shared == has_file_system_ && sample.tool != kGdsioFormat &&
               sample.result.writes == writes && sample.streams();
      });
    };
    const std::string owner = has_file_system_ ? "the file system's " : "the drives' ";
    std::vector<std::string> lacking;
    if (!tested(false)) lacking.push_back(owner + "reads");
    if (!tested(true)) lacking.push_back(owner + "writes");
    if (design_.storage.path.gpudirect && !has_platforms_)
      lacking.emplace_back("GPUDirect Storage");
    if (lacking.empty()) return;
    result_.faults.push_back({{Severity::kWarning, "storage-untested", "storage",
                               "nothing here tests " + list_in_words(lacking, "or"),
                               "throughput takes fio or IOR with requests of 1 MiB, and GPUDirect "
                               "Storage `gdscheck -p`; the acceptance job runs both"},
                              {},
                              true});
  }

  // A node is covered if it has every test that any node has. A total stands for all of them.
  void cover(bool floor_reached) {
    const bool one_client = std::ranges::all_of(nodes_by_test_, [](const auto& test) {
      return test.first.starts_with("fio true") && test.second.size() == 1;
    });
    if (nodes_by_test_.empty() || (one_client && floor_reached)) {
      result_.covers_all = true;
      return;
    }
    std::map<int, size_t> tests;
    for (const auto& [test, nodes] : nodes_by_test_) {
      for (const int node : nodes) ++tests[node];
    }
    for (int node = 0; node < examination_.roster.size(); ++node) {
      if (tests[node] == nodes_by_test_.size() || failed_.contains(node))
        result_.seen.push_back(node);
    }
    // With no node whole, the frame would take it for no evidence at all.
    if (result_.seen.empty()) result_.seen.push_back(*nodes_by_test_.begin()->second.begin());
  }

  Examination& examination_;
  const Design& design_;
  bool has_file_system_;
  std::vector<IoSample> samples_;
  std::map<std::string, std::set<int>> nodes_by_test_;
  std::set<int> failed_;
  std::map<std::string, Fault> alike_;
  bool has_platforms_ = false;
  CheckResult result_;
};

CheckResult run_check(Examination& examination, std::span<const EvidenceFile> files) {
  return StorageCheck(examination).run(files);
}

}  // namespace

std::vector<Check> storage_checks() {
  return {{"storage",
           {kFioFormat, kIorFormat, kGdsioFormat, kGdscheckFormat},
           "the output of each test with fio, IOR, gdsio or `gdscheck -p`",
           run_check}};
}

}  // namespace railyard
