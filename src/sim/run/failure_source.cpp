#include "sim/run/failure_source.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace railyard {

PerSecond FailureModel::mean_rate() const {
  return log == nullptr ? rate : log_copies * static_cast<double>(log->outages.size()) / log->span;
}

double FailureModel::events_for(double failures) const {
  return log == nullptr ? failures : std::ceil(log_copies) * (1 + failures / log_copies);
}

FailureSource::FailureSource(const FailureModel& model, Random random)
    : model_(&model), random_(random) {
  if (model.log == nullptr) return;
  const std::vector<Outage>& outages = model.log->outages;
  for (int copy = 0; copy < model.log_copies; ++copy) {
    const Seconds entry = random_.uniform() * model.log->span;
    const size_t first =
        std::ranges::lower_bound(outages, entry, {}, &Outage::start) - outages.begin();
    const Seconds start =
        first < outages.size() ? outages[first].start : outages[0].start + model.log->span;
    cursors_.push_back(
        {start - entry, first % outages.size(), model.log_copies - copy, random_.bits()});
  }
  std::ranges::make_heap(cursors_, std::less());
}

Failure FailureSource::next_logged(Seconds horizon) {
  const std::vector<Outage>& outages = model_->log->outages;
  // After a whole round without one, none of the job's nodes ever fails.
  for (size_t passed = 0; passed <= outages.size(); ++passed) {
    if (cursors_.front().time - now_ > horizon) break;
    std::ranges::pop_heap(cursors_, std::less());
    Cursor& cursor = cursors_.back();
    const Outage& outage = outages[cursor.outage];
    const Seconds time = cursor.time;
    const bool ours = Random(cursor.salt, outage.node).uniform() <= cursor.share;
    cursor.outage = (cursor.outage + 1) % outages.size();
    cursor.time += outages[cursor.outage].start - outage.start +
                   (cursor.outage == 0 ? model_->log->span : Seconds());
    std::ranges::push_heap(cursors_, std::less());
    if (ours) return {time - std::exchange(now_, time), outage.length};
    if (cursors_.size() > 1) passed = 0;
  }
  return {std::numeric_limits<double>::infinity() * kSecond, {}};
}

}  // namespace railyard
