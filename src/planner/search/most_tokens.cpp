#include "planner/search/most_tokens.h"

#include <algorithm>
#include <cmath>

#include "design/resolve/other_work.h"
#include "planner/search/search.h"

namespace railyard {
namespace {

constexpr double kFirstGuess = 1e11;
constexpr double kFewestTokens = 1000;
constexpr double kMostTokens = 1e17;
// Counts have three digits, so the next one up is never further than this.
constexpr double kCloseEnough = 1.0101;
// Cost and time are nearly in proportion to tokens. Where they are not, as under a contract, the
// search goes on by halving.
constexpr int kProportionalGuesses = 6;
constexpr double kStride = 8;
// Stands in for the room of a run that nothing can do, however long and dear.
constexpr double kNoRoom = 0.01;

double in_three_digits(double tokens) {
  const double last_digit = std::pow(10, std::floor(std::log10(tokens)) - 2);
  return std::floor(tokens / last_digit * (1 + 1e-12)) * last_digit;
}

// By what factor the work could grow within the budget and the deadline. Below 1, it is over them.
double room_in(const ResolvedSpec& spec, Monitor& monitor) {
  const auto search = Search::over(spec, monitor);
  if (!search) return kNoRoom;
  Query query = query_of(spec.spec);
  query.runners_up = false;
  const Limits limits = query.limits;
  query.limits.budget.reset();
  if (limits.budget) {
    // The knee keeps its pace, or the most tokens would be those of one node over years.
    if (query.measure != Measure::kKnee) query.measure = Measure::kCostAtConfidence;
    const Standings cheapest = (*search)->run(query);
    if (const Priced* best = cheapest.winner())
      return *limits.budget / best->cost.total_at_confidence;
  }
  if (!limits.deadline) return kNoRoom;
  query.measure = Measure::kTime;
  query.limits.deadline.reset();
  const Standings fastest = (*search)->run(query);
  return fastest.winner() ? *limits.deadline / fastest.winner()->latest_finish() : kNoRoom;
}

std::optional<ResolvedSpec> with_tokens(const ResolvedSpec& spec, double tokens) {
  std::optional<ResolvedSpec> other = with_work(spec, own_model(spec), tokens);
  if (other) other->spec.model = spec.spec.model;
  return other;
}

}  // namespace

std::optional<ResolvedSpec> with_most_tokens(const ResolvedSpec& spec, Monitor& monitor) {
  std::optional<ResolvedSpec> most;
  double works = kFewestTokens / kCloseEnough;
  double fails = kMostTokens;
  double guess = spec.spec.training.tokens > 0 ? spec.spec.training.tokens : kFirstGuess;
  for (int tries = 1;; ++tries) {
    const double tokens =
        in_three_digits(std::max(std::min(guess, fails / 1.0001), works * kCloseEnough));
    if (tokens >= fails) return most;
    std::optional<ResolvedSpec> other = with_tokens(spec, tokens);
    const double room = other ? room_in(*other, monitor) : kNoRoom;
    if (room >= 1) most = std::move(other);
    (room >= 1 ? works : fails) = tokens;
    guess = tries <= kProportionalGuesses
                ? tokens * room
                : std::clamp(std::sqrt(works * fails), tokens / kStride, tokens * kStride);
  }
}

}  // namespace railyard
