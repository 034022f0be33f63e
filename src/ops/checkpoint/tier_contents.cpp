#include "ops/checkpoint/tier_contents.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/text.h"
#include "ops/transfer/lease_lock.h"

namespace railyard {
namespace {

constexpr const char* kMegatronTracker = "latest_checkpointed_iteration.txt";
constexpr const char* kDeepSpeedTracker = "latest";

constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, CheckpointFamily>>(
    {{"step-", CheckpointFamily::kPyTorch},
     {"step_", CheckpointFamily::kPyTorch},
     {"iter_", CheckpointFamily::kMegatron},
     {"global_step", CheckpointFamily::kDeepSpeed}});

std::optional<int64_t> parse_step(std::string_view digits) {
  int64_t step = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), step);
  if (error != std::errc() || end != digits.end() || !is_digit(digits.front())) return std::nullopt;
  return step;
}

Result<void> read_tracker(const FileStore& tier, const StoreEntry& entry, TierContents& contents) {
  const Result<std::string> text = tier.read(entry.name);
  if (!text) return has_code(text.error(), kVanished) ? Result<void>() : fail(text.error());
  if (entry.name == kMegatronTracker) {
    contents.megatron = parse_step(trim(*text));
  } else {
    contents.deepspeed = step_after("global_step", trim(*text));
  }
  return {};
}

Result<TierContents> read_entries(const FileStore& tier, const std::vector<std::string>& wanted) {
  const auto entries = tier.entries(wanted);
  if (!entries) return fail(entries.error());
  TierContents contents;
  contents.exists = entries->has_value();
  for (const StoreEntry& entry : entries->value_or(StoreEntries())) {
    if (entry.name.starts_with(kOwnFilePrefix)) {
      contents.own_names.push_back(entry.name);
    } else if (auto name = parse_checkpoint_name(entry.name); name && entry.is_folder) {
      name->is_link = entry.is_link;
      contents.checkpoints.push_back(std::move(*name));
    } else if (!entry.is_folder &&
               (entry.name == kMegatronTracker || entry.name == kDeepSpeedTracker)) {
      if (auto done = read_tracker(tier, entry, contents); !done) return fail(done.error());
    }
  }
  std::ranges::sort(contents.checkpoints, [](const CheckpointName& a, const CheckpointName& b) {
    return a.step != b.step ? a.step > b.step : a.folder < b.folder;
  });
  return contents;
}

// As the framework spells it.
std::string usual_name(CheckpointFamily family, int64_t step) {
  return family == CheckpointFamily::kMegatron ? fmt::format("iter_{:07}", step)
                                               : fmt::format("global_step{}", step);
}

Result<bool> needs_pointing(const FileStore& tier, const CheckpointName& name, bool even_if_older) {
  const Result<TierContents> trackers = read_tier_for(tier, name.name);
  if (!trackers) return fail(trackers.error());
  const std::optional<int64_t> now = trackers->tracked(name.family);
  if (now <= name.step || even_if_older) return now != name.step;
  const auto lacks_tracked = [&](const TierContents& contents) {
    return std::ranges::none_of(contents.checkpoints, [&](const CheckpointName& other) {
      return other.family == name.family && other.step == now;
    });
  };
  if (!lacks_tracked(*trackers)) return false;
  Result<bool> lacks = read_tier_for(tier, usual_name(name.family, *now)).map(lacks_tracked);
  return lacks == true ? read_tier(tier).map(lacks_tracked) : lacks;
}

}  // namespace

std::optional<int64_t> step_after(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  return parse_step(name.substr(0, name.find('-')));
}

std::optional<CheckpointName> parse_checkpoint_name(std::string_view folder) {
  std::string_view name = folder;
  if (name.ends_with(kReplacementSuffix)) name.remove_suffix(kReplacementSuffix.size());
  for (const auto& [prefix, family] : kPrefixes) {
    if (!name.starts_with(prefix)) continue;
    if (const std::optional<int64_t> step = parse_step(name.substr(prefix.size()))) {
      return CheckpointName{std::string(folder), std::string(name), family, *step};
    }
  }
  return std::nullopt;
}

const CheckpointName* TierContents::find(std::string_view folder) const {
  const std::optional<CheckpointName> name = parse_checkpoint_name(folder);
  if (!name) return nullptr;
  const auto of_step =
      std::ranges::equal_range(checkpoints, name->step, std::greater<>(), &CheckpointName::step);
  const auto found = std::ranges::find(of_step, folder, &CheckpointName::folder);
  return found == of_step.end() ? nullptr : &*found;
}

std::optional<int64_t> TierContents::tracked(CheckpointFamily family) const {
  if (family == CheckpointFamily::kPyTorch) return std::nullopt;
  return family == CheckpointFamily::kMegatron ? megatron : deepspeed;
}

Result<TierContents> read_tier(const FileStore& tier) { return read_entries(tier, {}); }

Result<TierContents> read_tier_for(const FileStore& tier, const std::string& name) {
  return read_entries(tier, {name, name + std::string(kReplacementSuffix), kMegatronTracker,
                             kDeepSpeedTracker, kPrunedFile});
}

Result<void> point_tracker_at(const FileStore& tier, const CheckpointName& name,
                              bool even_if_older) {
  if (name.family == CheckpointFamily::kPyTorch) return {};
  Result<bool> point = needs_pointing(tier, name, even_if_older);
  Result<LeaseLock::Held> lock;
  if (point == true && !tier.is_remote()) {
    lock = LeaseLock::take(tier.path(std::string(kLockPrefix) + "tracker"));
    if (!lock) return fail(lock.error());
    point = needs_pointing(tier, name, even_if_older);
  }
  if (point != true) return point.map([](bool /*false*/) {});
  return name.family == CheckpointFamily::kMegatron
             ? tier.write(kMegatronTracker, std::to_string(name.step))
             : tier.write(kDeepSpeedTracker, name.name);
}

std::string writing_lock(const FileStore& tier, int64_t step) {
  return tier.path(fmt::format("{}{}", kLockPrefix, step));
}

std::string reading_lock(const FileStore& tier, int64_t step) {
  return writing_lock(tier, step) + "-reading";
}

Result<void> set_aside(const FileStore& tier, const CheckpointName& name) {
  const std::string from = tier.path(name.folder);
  const std::string to =
      tier.path(fmt::format("{}{}-{}", kSetAsidePrefix, name.step, random_suffix()));
  tier.options().log(fmt::format("moving {} to {}", printable(from), printable(to)));
  return move_path(from, to);
}

Result<PrunedRecord> read_pruned_record(const FileStore& tier, const TierContents& contents) {
  if (std::ranges::count(contents.own_names, kPrunedFile) == 0) return PrunedRecord();
  PrunedRecord record = parse_pruned_record(tier.read(kPrunedFile).value_or(""));
  return check_not_newer(record.version, tier.path(kPrunedFile)).map([&] { return record; });
}

}  // namespace railyard
