// Each part of a design in a line of words, for the views to arrange. A part that the design does
// not have gives an empty string.
#pragma once

#include <string>

#include "design/design.h"

namespace railyard {

std::string_view network_name(NetworkKind kind);
std::string chance_in_words(double probability);
std::string price_basis(const Cost& cost);        // "the list price of 2026-10-04"
std::string task_in_words(const Design& design);  // what was asked
std::string cluster_in_words(const Design& design);
std::string recipe_in_words(const PlannedWork& work);
std::string step_in_words(const StepEstimate& step);
std::string finish_in_words(const RunEstimate& run, const Goal& goal);
std::string failures_in_words(const RunEstimate& run);
std::string period_in_words(const Design& design);  // that the cost is for
std::string cost_in_words(const Design& design);
std::string cheque_in_words(const Design& design);
std::string purchase_in_words(const Design& design);  // "$281M, or $68.5k a GPU"
std::string network_in_words(const Design& design);
std::string storage_in_words(const Design& design);
std::string power_in_words(const Design& design);

}  // namespace railyard
