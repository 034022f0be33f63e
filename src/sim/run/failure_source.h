// When a job's nodes fail. The clock runs only while the job does, restarts included.
#pragma once

#include <vector>

#include "readers/fault_log.h"
#include "sim/random.h"

namespace railyard {

struct Failure {
  Seconds after;   // the one before
  Seconds repair;  // zero if no node is taken out
};

struct FailureModel {
  // A Poisson process.
  PerSecond rate;
  double hardware_share = 0;
  Seconds repair;
  // Or a real log, of a cluster this many times smaller than the job.
  const FaultLog* log = nullptr;
  double log_copies = 1;

  PerSecond mean_rate() const;
  // The work of one replay that meets so many: a log is also read for nodes that the job lacks.
  double events_for(double failures) const;
};

class FailureSource {
 public:
  // From a log, each whole copy is entered at a random moment and goes round and round. A part of
  // a copy keeps that share of the log's nodes, drawn at random.
  FailureSource(const FailureModel& model, Random random);

  // Of one that comes later than `horizon`, the time is only known to be later.
  Failure next(Seconds horizon) {
    if (model_->log != nullptr) return next_logged(horizon);
    const Seconds after = random_.exponential() / model_->rate;
    return {after, random_.uniform() <= model_->hardware_share ? model_->repair : Seconds()};
  }

 private:
  struct Cursor {
    Seconds time;  // of its next outage
    size_t outage;
    double share;
    uint64_t salt;

    bool operator<(const Cursor& other) const { return other.time < time; }
  };

  Failure next_logged(Seconds horizon);

  const FailureModel* model_;
  Random random_;
  std::vector<Cursor> cursors_;  // a heap, with the soonest first
  Seconds now_;
};

}  // namespace railyard
