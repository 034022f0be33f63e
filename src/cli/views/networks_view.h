#pragma once

#include <string>

namespace railyard {

struct Design;
struct Graph;
struct Network;

// What `railyard fabric` prints.
std::string fabric_view(const Network& network);

// The four networks, their hosts, addresses and RoCE settings.
std::string networks_view(const Design& design, const Graph& graph);

}  // namespace railyard
