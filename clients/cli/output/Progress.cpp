#include "clients/cli/output/Progress.h"

#include "clients/cli/output/Text.h"

#include <unistd.h>

namespace scevtrack::cli {

Progress::Progress() : onTerminal(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::string_view activity, size_t done, size_t total) {
  constexpr size_t width = 30;
  if (onTerminal && total > 0)
    show(fmt::format("{} [{:<{}}] {}/{}", activity,
                     std::string(width * std::min(done, total) / total, '#'), width, grouped(done),
                     grouped(total)));
}

void Progress::show(std::string_view line) {
  auto now = std::chrono::steady_clock::now();
  if (!onTerminal || now - lastDrawn < std::chrono::milliseconds(100))
    return;
  lastDrawn = now;
  visible = true;
  fmt::print(stderr, "\r{}\x1b[K", line);
}

void Progress::clear() {
  if (std::exchange(visible, false))
    fmt::print(stderr, "\r\x1b[K");
}

} // namespace scevtrack::cli
