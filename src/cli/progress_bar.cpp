#include "cli/progress_bar.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>
#include <unistd.h>

namespace railyard {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds kQuietTime{1};
constexpr std::chrono::milliseconds kFrameTime{100};
constexpr int kCells = 40;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string(terminal) != "dumb");
}

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      next_draw_(steady_clock::now() + kQuietTime),
      enabled_(can_redraw()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::update(double share_done) {
  if (!enabled_ || steady_clock::now() < next_draw_) return;
  next_draw_ = steady_clock::now() + kFrameTime;
  const double share = share_done > 0 ? std::min(share_done, 1.0) : 0;  // 0 for NaN too
  const std::string filled(static_cast<size_t>(share * kCells), '#');
  std::fputs(fmt::format("\r{} [{:<{}}] {:3.0f}%", label_, filled, kCells, 100 * share).c_str(),
             stderr);
  drawn_ = true;
}

}  // namespace railyard
