#include "sim/in_parallel.h"

#ifdef RAILYARD_PLAIN_THREADS
#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#else
#include <tbb/parallel_for.h>
#endif

namespace railyard {

#ifdef RAILYARD_PLAIN_THREADS
// TSan cannot see how a packaged oneTBB hands work over, and would report every task as a race.
void in_parallel(size_t count, const std::function<void(size_t)>& body) {
  const size_t threads =
      std::min({count, static_cast<size_t>(tbb::this_task_arena::max_concurrency()),
                tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)});
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    // Relaxed, so that taking an index orders nothing and hides no race.
    for (size_t i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < count;) body(i);
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}
#else
// One task for each index, since their costs differ widely.
void in_parallel(size_t count, const std::function<void(size_t)>& body) {
  tbb::parallel_for(size_t{0}, count, body, tbb::simple_partitioner());
}
#endif

}  // namespace railyard
