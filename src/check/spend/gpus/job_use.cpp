#include "check/spend/gpus/job_use.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"

namespace railyard {
namespace {

using Holders = std::vector<std::pair<std::string, HeldTime>>;

constexpr size_t kMostLines = 10;

// Not TIMEOUT, PREEMPTED or CANCELLED, which are how a run that keeps checkpoints usually ends.
// Aligned output cuts OUT_OF_MEMORY short.
bool has_failed(std::string_view state) {
  return state == "FAILED" || state == "NODE_FAIL" || state == "BOOT_FAIL" ||
         state.starts_with("OUT_OF_M");
}

void add(HeldTime& sum, const HeldTime& more) {
  sum.jobs += more.jobs;
  sum.allocated += more.allocated;
  sum.lost += more.lost;
}

class JobSummary {
 public:
  JobSummary(const JobUse& use, const std::optional<GpuHourPrice>& price)
      : use_(use), price_(price) {}

  void add_list(Inspection& summary, const char* key, const char* heading,
                const std::map<std::string, HeldTime>& named) const {
    Holders holders(named.begin(), named.end());
    std::ranges::sort(holders, {}, [](const auto& each) {
      return std::pair<Seconds, const std::string&>(-each.second.allocated, each.first);
    });
    Value list = Value::list();
    for (const auto& [name, held] : holders) list.push(value_of(name, held));
    summary.json.set(key, std::move(list));
    if (!named.empty() && (named.size() > 1 || !named.contains("(none)")))
      summary.tables.push_back(table_of(heading, holders));
  }

  std::string headline() const {
    if (use_.jobs == 0 && use_.records > 0) return "The export has only job steps, and no jobs.";
    if (use_.total.jobs == 0)
      return fmt::format("Of {}, none held a GPU.", counted(use_.jobs, "job"));
    const HeldTime& total = use_.total;
    std::string text =
        fmt::format("{} held {} GPU-hours", counted(total.jobs, "job"), hours(total.allocated));
    if (use_.has_states && total.allocated > Seconds{}) {
      text += fmt::format(", and lost up to {} ({}) by failing", hours(total.lost),
                          format_percent(total.lost / total.allocated));
    }
    if (use_.running.jobs > 0) {
      text +=
          fmt::format(". Still running, and counted so far: {}", counted(use_.running.jobs, "job"));
    }
    return text + '.';
  }

 private:
  static std::string hours(Seconds time) { return format_number(time / kHour); }

  Value value_of(const std::string& name, const HeldTime& held) const {
    Value value =
        Value::map({{"name", name},
                    {"jobs", held.jobs},
                    {"allocated_gpu_hours", held.allocated / kHour},
                    {"lost_gpu_hours", use_.has_states ? Value(held.lost / kHour) : Value()}});
    if (price_) value.set("estimated_cost", held.allocated / kHour * price_->amount);
    return value;
  }

  SummaryTable table_of(const char* heading, const Holders& holders) const {
    SummaryTable table{fmt::format("GPU-hours by {}", lower(heading)),
                       "lrrrrr",
                       {{heading, "Jobs", "Allocated", "Share", use_.has_states ? "Lost" : "",
                         price_ ? "About, in " + price_->currency : ""}}};
    const auto add_row = [&](const std::string& name, const HeldTime& held) {
      const Seconds all = use_.total.allocated;
      table.rows.push_back({abbreviate(name, 32), format_integer(held.jobs), hours(held.allocated),
                            all > Seconds{} ? format_percent(held.allocated / all) : "",
                            use_.has_states ? hours(held.lost) : "",
                            price_ ? format_number(held.allocated / kHour * price_->amount) : ""});
    };
    HeldTime rest;
    for (size_t i = 0; i < holders.size(); ++i) {
      if (i < kMostLines) {
        add_row(holders[i].first, holders[i].second);
      } else {
        add(rest, holders[i].second);
      }
    }
    if (rest.jobs > 0) add_row(fmt::format("{} more", holders.size() - kMostLines), rest);
    return table;
  }

  const JobUse& use_;
  const std::optional<GpuHourPrice>& price_;
};

}  // namespace

JobUse use_of(const SacctLog& log) {
  JobUse use{.records = log.records, .jobs = std::ssize(log.jobs)};
  const auto named = [](const std::string& name) { return name.empty() ? "(none)" : name; };
  for (const SacctJob& job : log.jobs) {
    use.has_states = use.has_states || !job.state.empty();
    if (job.gpus == 0) continue;
    const Seconds time = job.elapsed * job.gpus;
    const HeldTime held{1, time, has_failed(job.state) ? time : Seconds()};
    add(use.total, held);
    if (job.state == "RUNNING") add(use.running, held);
    add(use.accounts[named(job.account)], held);
    add(use.users[named(job.user)], held);
    add(use.states[named(job.state)], held);
    if (job.start) use.busy.add({*job.start, *job.start + job.elapsed}, time / kHour);
  }
  return use;
}

Inspection summarise_jobs(const JobUse& use, const std::optional<GpuHourPrice>& price) {
  const JobSummary writer(use, price);
  Inspection summary{
      .headline = writer.headline(),
      .json = Value::map(
          {{"records", use.records},
           {"jobs", use.jobs},
           {"jobs_with_gpus", use.total.jobs},
           {"running_jobs_with_gpus", use.running.jobs},
           {"gpu_seconds", use.total.allocated / kSecond},
           {"lost_gpu_seconds", use.has_states ? Value(use.total.lost / kSecond) : Value()}})};
  writer.add_list(summary, "accounts", "Account", use.accounts);
  writer.add_list(summary, "users", "User", use.users);
  writer.add_list(summary, "states", "State", use.states);
  if (use.jobs == 0 && use.records > 0) {
    summary.findings.push_back(
        {Severity::kWarning, "only-steps", "JobID",
         "every record is a step, which only repeats a part of its job's allocation",
         "export the jobs too, as `sacct --allocations` does"});
  }
  return summary;
}

}  // namespace railyard
