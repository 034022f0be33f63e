// Which of a port's counters tell of a bad link.
#pragma once

#include <optional>
#include <string>

#include "readers/infiniband/port_counters.h"

namespace railyard {

inline constexpr const char* kCounterRemedy =
    "clear the counters with `ibqueryerrors -k`, and load the fabric; if they rise again, clean or "
    "replace the cable";

struct CounterVerdict {
  Severity severity;
  std::string counts;  // "SymbolErrorCounter 500 (expected 0)"
};

// Nothing for a sound port.
std::optional<CounterVerdict> judge_counters(const PortCounters& port);

// "`leaf01` port 5" or "LID 134 port 1".
std::string counted_port(const PortCounters& port);

// A warning if some ports could not be read.
Findings failed_queries(const CounterReport& report, const Source& source);

}  // namespace railyard
