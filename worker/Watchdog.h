// Ends the worker when an analysis crashes, hangs or eats memory, and first tells the server what
// happened. Nothing in the process can be trusted after that, so there is no attempt to go on.
#pragma once

#include "scevtrack/v1/worker.pb.h"

#include <chrono>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace scevtrack::worker {

/// At most one in a process, since it owns the handlers of fatal signals. While it lives, standard
/// error is kept for the last words instead of being shown.
class Watchdog {
public:
  /// Marks its thread as working on a task, for as long as it lives.
  class Watch {
  public:
    Watch(Watchdog &watchdog, uint32_t task, size_t moduleBytes);
    Watch(const Watch &) = delete;
    Watch &operator=(const Watch &) = delete;
    ~Watch();

    /// See Observer.
    void begin(std::string_view activity, std::string_view function);

  private:
    friend Watchdog;
    using Seconds = std::chrono::duration<double>;

    Watchdog &watchdog;
    uint32_t task;
    Seconds limit;
    Seconds spent{};
    std::string doing;
  };

  /// `report` is called at most once, on another thread, and the process exits when it returns.
  Watchdog(const v1::Options &options, std::function<void(const v1::LastWords &)> report);
  ~Watchdog();

  /// The end of what the process has written to standard error.
  std::string recentOutput() const;

private:
  void patrol(const std::stop_token &stop);
  [[noreturn]] void die(v1::Status status, const Watch *culprit, const std::string &cause);

  v1::Options options;
  std::function<void(const v1::LastWords &)> report;
  int capturedErrors;
  int realErrors;
  /// Guards the list and the watches in it.
  std::mutex mutex;
  std::list<Watch *> watches;
  std::jthread thread;
};

} // namespace scevtrack::worker
