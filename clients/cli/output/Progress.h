// A progress bar on standard error, if that is a terminal.
#pragma once

#include <chrono>
#include <string_view>

namespace scevtrack::cli {

class Progress {
public:
  Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { clear(); }

  /// Cheap to call often. A quick command never shows a bar.
  void show(std::string_view activity, size_t done, size_t total);
  /// For work of unknown length.
  void show(std::string_view line);
  /// Call before printing anything else.
  void clear();

private:
  bool onTerminal;
  bool visible = false;
  std::chrono::steady_clock::time_point lastDrawn = std::chrono::steady_clock::now();
};

} // namespace scevtrack::cli
