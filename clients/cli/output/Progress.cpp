#include "clients/cli/output/Progress.h"

#include "clients/cli/output/Text.h"

#include <unistd.h>

namespace scevtrack::cli {

Progress::Progress() : onTerminal(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::string_view activity, size_t done, size_t total) {
  constexpr size_t width = 30;
  auto now = std::chrono::steady_clock::now();
  if (!onTerminal || total == 0 || now - lastDrawn < std::chrono::milliseconds(100))
    return;
  lastDrawn = now;
  visible = true;
  std::string bar(width * std::min(done, total) / total, '#');
  fmt::print(stderr, "\r{} [{:<{}}] {}/{}\x1b[K", activity, bar, width, grouped(done),
             grouped(total));
}

void Progress::clear() {
  if (std::exchange(visible, false))
    fmt::print(stderr, "\r\x1b[K");
}

} // namespace scevtrack::cli
