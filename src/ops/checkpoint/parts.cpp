#include "ops/checkpoint/parts.h"

#include <algorithm>
#include <cerrno>
#include <map>

#include <fmt/core.h>
#include <sys/stat.h>

#include "ops/transfer/lease_lock.h"

namespace railyard {
namespace {

constexpr std::string_view kLeadEnding = ".lead.json";
constexpr std::string_view kRecordEnding = ".json";

// A node vouches for its files only by seeing them after the save has ended. Before that they may
// be half written, or from an earlier save of the same step.
bool is_of_save(const CheckpointPart& part, const CopyManifest& lead) {
  const CopyManifest& record = part.record;
  return record.part.checkpoint == lead.part.checkpoint &&
         record.save.attempt == lead.save.attempt && record.part.seen_us >= lead.save.saved_us;
}

std::string too_few_nodes(int64_t nodes, int needed) {
  return fmt::format("{} of {} nodes have copied their part", nodes, needed);
}

// At every moment, one of the two names holds a whole checkpoint if one did before. NFS cannot
// exchange two folders in one step.
Result<void> install(const FileStore& tier, const std::string& ready, const CheckpointName& name) {
  const std::string target = tier.path(name.name);
  const std::string spare = target + std::string(kReplacementSuffix);
  const auto flush = [&] { return flush_path(tier.path()); };
  if (!path_exists(target)) {
    return move_path(ready, target).and_then(flush).and_then([&] { return discard_folder(spare); });
  }
  const bool is_ours = path_exists(target + '/' + kManifestFile);
  return discard_folder(spare)
      .and_then([&] { return move_path(ready, spare); })
      .and_then(flush)
      .and_then([&] {
        return is_ours ? discard_folder(target)
                       : set_aside(tier, {name.name, name.name, name.family, name.step});
      })
      .and_then([&] { return move_path(spare, target); })
      .and_then(flush);
}

// A link leaves the part whole in case of a kill. Where there are none, the file is moved.
Result<void> link_or_move(const std::string& from, const std::string& to) {
  if (link(from.c_str(), to.c_str()) == 0) return {};
  if (errno == ENOENT && make_folders(parent_of(to)) && link(from.c_str(), to.c_str()) == 0)
    return {};
  return move_path(from, to);
}

}  // namespace

bool belongs_to(const SaveIdentity& save, const StoredFile& file) {
  return !save.attempt.empty() ||
         (file.modified_us > save.opened_us && file.modified_us <= save.closed_us);
}

PartChoice choose_files(const CheckpointPart& lead, const std::vector<CheckpointPart>& others) {
  const CopyManifest& plan = lead.record;
  if (plan.part.seen_us == 0) return {.lacking = "the node that has its marker is still copying"};
  std::map<std::string_view, std::pair<const CheckpointPart*, const StoredFile*>> chosen;
  for (const StoredFile& file : plan.files) {
    const bool is_shard = find_file(plan.part.shards, file.path) != nullptr;
    if (plan.part.trusted || !is_shard || belongs_to(plan.save, file))
      chosen[file.path] = {&lead, &file};
  }
  int nodes = 1;
  for (const CheckpointPart& part : others) {
    if (part.node == lead.node || !is_of_save(part, plan)) continue;
    bool counts = part.record.files.empty();
    for (const StoredFile& file : part.record.files) {
      if (!belongs_to(plan.save, file)) continue;
      counts = true;
      auto& [owner, best] = chosen[file.path];
      // Of two files of one name, the older is left from an earlier attempt.
      if (!owner || (owner != &lead && best->modified_us < file.modified_us)) {
        owner = &part;
        best = &file;
      }
    }
    nodes += counts ? 1 : 0;
  }
  PartChoice choice;
  StoredFiles files;
  for (const auto& [path, entry] : chosen) {
    choice.files.emplace_back(entry.first, *entry.second);
    files.push_back(*entry.second);
  }
  choice.lacking = shortfall(plan.part.shards, files, /*exactly=*/false);
  if (choice.lacking.empty() && nodes < plan.part.nodes) {
    choice.lacking = too_few_nodes(nodes, plan.part.nodes);
  }
  return choice;
}

IncomingFolder::IncomingFolder(const FileStore& tier, int64_t step)
    : tier_(tier), step_(step), folder_(tier.path(fmt::format("{}{}", kIncomingPrefix, step))) {}

std::string IncomingFolder::path(std::string_view inside) const {
  return fmt::format("{}/{}", folder_, inside);
}

std::string IncomingFolder::record_path(const std::string& node, bool is_lead) const {
  return path(node + std::string(is_lead ? kLeadEnding : kRecordEnding));
}

Result<std::vector<std::string>> IncomingFolder::nodes_with_records(bool leads) const {
  std::vector<std::string> nodes;
  const auto names = list_names(folder_);
  if (!names) return has_code(names.error(), kVanished) ? nodes : names;
  for (const std::string& name : *names) {
    if (!name.starts_with('.') && name.ends_with(kRecordEnding) &&
        name.ends_with(kLeadEnding) == leads)
      nodes.push_back(name.substr(0, name.find('.')));
  }
  return nodes;
}

// A record that cannot be read is as good as none, and its node writes it again.
Result<std::optional<CheckpointPart>> IncomingFolder::read_record(const std::string& node,
                                                                  bool is_lead) const {
  Result<CopyManifest> record = read_manifest(record_path(node, is_lead));
  if (!record && has_code(record.error(), kNewerFormat)) return fail(record.error());
  if (!record || record->part.store.empty()) return std::nullopt;
  return CheckpointPart{node, is_lead, std::move(*record)};
}

Result<std::vector<CheckpointPart>> IncomingFolder::read(bool leads) const {
  const Result<std::vector<std::string>> nodes = nodes_with_records(leads);
  if (!nodes) return fail(nodes.error());
  std::vector<CheckpointPart> parts;
  for (const std::string& node : *nodes) {
    Result<std::optional<CheckpointPart>> part = read_record(node, leads);
    if (!part) return fail(part.error());
    if (*part) parts.push_back(std::move(**part));
  }
  return parts;
}

std::optional<CheckpointPart> IncomingFolder::read_own(const std::string& node,
                                                       bool is_lead) const {
  return read_record(node, is_lead).value_or(std::nullopt);
}

Result<void> IncomingFolder::check_own(const std::string& node) const {
  for (const bool is_lead : {true, false}) {
    if (const auto part = read_record(node, is_lead); !part) return fail(part.error());
  }
  return {};
}

Result<void> IncomingFolder::write(const CheckpointPart& part) const {
  return replace_file(record_path(part.node, part.is_lead), manifest_text(part.record));
}

void IncomingFolder::remove(const std::string& node, std::string_view except) const {
  for (const bool is_lead : {true, false}) {
    const auto part = except.empty() ? std::nullopt : read_own(node, is_lead);
    if (!part || part->record.part.store != except) remove_tree(record_path(node, is_lead));
  }
  remove_files({node}, except);
}

// The name of a node's files, or of a draft of its record, has the node's up to a hyphen or a dot.
void IncomingFolder::remove_files(const std::set<std::string>& nodes,
                                  std::string_view except) const {
  const std::string draft = fmt::format("{}draft-", kOwnFilePrefix);
  for (const std::string& name : list_names(folder_).value_or(std::vector<std::string>())) {
    const std::string node = name.starts_with(draft)
                                 ? name.substr(draft.size(), name.find('.', 1) - draft.size())
                                 : name.substr(0, name.find('-'));
    if (nodes.contains(node) && (except.empty() || !name.starts_with(except)))
      remove_tree(path(name));
  }
}

void IncomingFolder::remove_if_empty() const { rmdir(folder_.c_str()); }

Result<std::string> IncomingFolder::link_together(const CheckpointPart& lead,
                                                  const PartChoice& choice,
                                                  const std::string& node) const {
  std::string store = path(lead.record.part.store);
  const auto is_leads = [&](const auto& entry) { return entry.first == &lead; };
  if (node == lead.node && choice.files.size() == lead.record.files.size() &&
      std::ranges::all_of(choice.files, is_leads) &&
      shortfall(lead.record.files, list_files(store).value_or(StoredFiles()), true).empty()) {
    return store;
  }
  std::string ready = path(fmt::format("{}-joined-{}", node, random_suffix()));
  if (auto made = make_folders(ready); !made) return fail(made.error());
  if (struct stat status{}; stat(store.c_str(), &status) == 0)
    chmod(ready.c_str(), status.st_mode & 07777U);
  for (const auto& [part, file] : choice.files) {
    const Result<void> linked =
        link_or_move(path(part->record.part.store + '/' + file.path), ready + '/' + file.path);
    if (linked) continue;
    if (has_code(linked.error(), kVanished)) remove_tree(record_path(part->node, part->is_lead));
    remove_tree(ready);
    return fail(linked.error());
  }
  return ready;
}

Result<std::string> IncomingFolder::assemble(const CheckpointName& name, const CheckpointPart& lead,
                                             const std::string& node,
                                             const std::string& replaced) const {
  // Every node comes here, and only the last few need to read every other's record.
  if (lead.record.part.seen_us == 0) return choose_files(lead, {}).lacking;
  const Result<std::vector<std::string>> recorded = nodes_with_records(/*leads=*/false);
  if (!recorded) return fail(recorded.error());
  if (const auto most = std::ssize(*recorded) + 1; most < lead.record.part.nodes) {
    return too_few_nodes(most, lead.record.part.nodes);
  }
  const Result<std::vector<CheckpointPart>> others = read(/*leads=*/false);
  if (!others) return fail(others.error());
  const PartChoice choice = choose_files(lead, *others);
  if (!choice.lacking.empty()) return choice.lacking;
  CopyManifest manifest{.save = lead.record.save};
  std::set<std::string> spent;
  for (const auto& [part, file] : choice.files) {
    manifest.files.push_back(file);
    spent.insert(part->node);
  }
  const auto lock = LeaseLock::take(writing_lock(tier_, step_));
  if (!lock) return fail(lock.error());
  const Result<void> published =
      check_unchanged(tier_, name.name, replaced)
          .and_then([&] { return link_together(lead, choice, node); })
          .and_then([&](const std::string& ready) {
            return flush_folders(ready, manifest.files)
                .and_then([&] {
                  return replace_file(ready + '/' + kManifestFile, manifest_text(manifest));
                })
                .and_then([&] { return install(tier_, ready, name); });
          });
  if (!published) return fail(published.error());
  // Those of a later attempt stay.
  for (const CheckpointPart& part : *others) {
    if (is_of_save(part, lead.record) || part.record.part.seen_us < manifest.save.saved_us)
      spent.insert(part.node);
  }
  for (const CheckpointPart& part : read(/*leads=*/true).value_or(std::vector<CheckpointPart>())) {
    if (part.record.save.saved_us < manifest.save.saved_us) spent.insert(part.node);
  }
  for (const std::string& owner : spent) {
    for (const bool is_lead : {true, false}) remove_tree(record_path(owner, is_lead));
  }
  remove_files(spent, "");
  return "";
}

}  // namespace railyard
