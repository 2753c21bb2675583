// Takes one task through the engine, under the watchdog and the meter.
#pragma once

#include "worker/Watchdog.h"
#include "worker/meters/Meter.h"

namespace scevtrack::worker {

/// Belongs to one thread, as its meter does.
class TaskRunner {
public:
  TaskRunner(const Engine &engine, Watchdog &watchdog, std::string meterName)
      : engine(engine), watchdog(watchdog), meterName(std::move(meterName)) {}

  /// Returns the result, or the message that the meter has failed.
  v1::WorkerMessage run(const v1::Task &task);

private:
  const Engine &engine;
  Watchdog &watchdog;
  std::string meterName;
  /// Null until the first task.
  std::unique_ptr<Meter> meter;
};

} // namespace scevtrack::worker
