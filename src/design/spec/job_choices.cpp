#include "design/spec/job_choices.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/text.h"
#include "workload/layout.h"

namespace railyard {
namespace {

struct Adverb {
  std::string_view word;
  Seconds period;
};

constexpr auto kAdverbs = std::to_array<Adverb>({{"hourly", kHour},
                                                 {"daily", kDay},
                                                 {"nightly", kDay},
                                                 {"weekly", kWeek},
                                                 {"fortnightly", 2 * kWeek},
                                                 {"monthly", kMonth},
                                                 {"quarterly", 3 * kMonth},
                                                 {"yearly", kYear},
                                                 {"annually", kYear}});

// "week", "2 weeks", "other day"
std::optional<Seconds> period_of(std::string_view text) {
  std::string words = replace_all(std::string(trim(text)), "other ", "2 ");
  if (words == "night") return kDay;
  if (words == "quarter") return 3 * kMonth;
  if (!words.empty() && !is_digit(words.front())) words = "1 " + words;
  const Parsed<Seconds> period = parse_duration(words);
  return period && *period > Seconds{} ? std::optional(*period) : std::nullopt;
}

// "3", "3 times", "3x", "twice"
std::optional<double> times_of(std::string_view text) {
  std::string_view words = trim(text);
  if (words == "once") return 1;
  if (words == "twice") return 2;
  for (const std::string_view noun : {"times", "runs", "jobs", "x"}) {
    if (words.ends_with(noun)) words.remove_suffix(noun.size());
  }
  const Parsed<double> times = parse_number(trim(words));
  return times && *times > 0 ? std::optional(*times) : std::nullopt;
}

void require_one_kind(Fields& f) {
  const int kinds = static_cast<int>(f.has("model")) + static_cast<int>(f.has("hours")) +
                    static_cast<int>(f.has("sacct"));
  if (kinds != 1) {
    f.reject("hours", kinds == 0 ? "missing-key" : "conflicting-keys",
             "a job needs exactly one of `model`, `hours` and `sacct`",
             "give `model` and `training`, or `gpus` and `hours`, or `sacct: FILE`");
    return;
  }
  if (f.has("hours") && !f.has("gpus")) {
    f.reject("gpus", "missing-key", "a job with `hours` needs `gpus`", "say how many it runs on");
  }
  const auto only_if = [&](bool applies, std::string_view key, std::string_view where) {
    if (applies || !f.has(key)) return;
    f.reject(key, "not-applicable", fmt::format("`{}` applies only to {}", key, where),
             "remove it");
  };
  for (const char* key : {"training", "layout"}) only_if(f.has("model"), key, "a `model`");
  for (const char* key : {"gpus", "repeat"}) only_if(!f.has("sacct"), key, "a listed job");
  only_if(f.has("sacct"), "columns", "a `sacct` export");
  only_if(!f.has("model"), "gpu", "`hours` or a `sacct` export");
  for (const char* key : {"until", "growth"}) {
    only_if(f.has("repeat") || f.has("sacct"), key, "a `repeat` or a `sacct` export");
  }
}

}  // namespace

Parsed<Repeat> parse_repeat(std::string_view text) {
  const std::string words = lower(trim(text));
  Repeat repeat{.text = std::string(text)};
  for (const auto& [adverb, period] : kAdverbs) {
    if (words == adverb) return Repeat{repeat.text, 1, period};
    const std::optional<double> times = times_of(replace_all(words, adverb, ""));
    if (words.ends_with(adverb) && times) return Repeat{repeat.text, *times, period, true};
  }
  for (const std::string_view link : {" a ", " an ", " per ", "/", "every ", "each "}) {
    const size_t at = words.find(link);
    if (at == std::string::npos) continue;
    const bool by_the_clock = at == 0 && link.starts_with('e');
    const std::optional<double> times = by_the_clock ? 1 : times_of(words.substr(0, at));
    const std::optional<Seconds> period = period_of(words.substr(at + link.size()));
    if (times && period) return Repeat{repeat.text, *times, *period, *times != 1};
  }
  return tl::unexpected<std::string>("write it as `3 a week`, `daily` or `every 2 weeks`");
}

bool read_custom(const Reading& reading, Repeat& repeat) {
  const Parsed<Repeat> parsed = parse_repeat(reading.value.text());
  if (!parsed) {
    return reading.reject("bad-repeat",
                          fmt::format("{} does not say how often", in_words(reading.value)),
                          parsed.error());
  }
  repeat = *parsed;
  return true;
}

Value write_custom(const Repeat& repeat) { return repeat.text; }

bool read_custom(const Reading& reading, Growth& growth) {
  std::string text = lower(reading.value.text());
  for (const char* unit : {"a year", "per year", "/year", "/yr", "yearly"}) {
    text = replace_all(text, unit, "");
  }
  const Parsed<double> rate = parse_number(trim(text));
  if (!rate || *rate <= -1 || *rate > 10) {
    return reading.reject(
        "bad-growth",
        fmt::format("{} is no yearly growth between -100% and 1,000%", in_words(reading.value)),
        "write it as `30% a year`");
  }
  growth.per_year = *rate;
  return true;
}

Value write_custom(const Growth& growth) { return growth.per_year; }

void describe(Fields& f, JobChoices& job) {
  f.field("name", job.name);
  f.field("model", job.model);
  if (f.reading() || job.model) {
    f.field("training", job.training);
    f.field("layout", job.layout);
  }
  f.field("gpus", job.gpus, {.min = 1, .max = kMostGpus});
  f.field("hours", job.hours, {.positive = true, .max = 10 * kYear / kHour});
  f.field("sacct", job.sacct, kOmitEmpty);
  f.field("columns", job.columns, kOmitEmpty);
  f.field("gpu", job.gpu, kOmitEmpty);
  f.field("start", job.start);
  f.field("deadline", job.deadline);
  f.quantity("max_wait", job.max_wait, kInHours, {.min = 0, .max = kLongestTime / kHour});
  f.field("priority", job.priority);
  f.field("repeat", job.repeat);
  f.field("until", job.until);
  if (f.reading() || job.recurs()) f.field("growth", job.growth);
  if (f.reading()) require_one_kind(f);
}

}  // namespace railyard
