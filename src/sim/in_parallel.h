#pragma once

#include <cstddef>
#include <functional>

namespace railyard {

// Calls `body` with each index below `count`, on the threads that the caller may use. An exception
// from it is thrown again here.
void in_parallel(size_t count, const std::function<void(size_t)>& body);

}  // namespace railyard
