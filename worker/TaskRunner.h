// Takes one task through the engine, under the watchdog and the meter.
#pragma once

#include "worker/Inbox.h"
#include "worker/Sharing.h"
#include "worker/Watchdog.h"
#include "worker/meters/Meter.h"

namespace scevtrack::worker {

/// What all the threads of a worker have in common.
struct Workshop {
  const Engine &engine;
  Watchdog &watchdog;
  Inbox &inbox;
  Sharing &sharing;
  std::string meter;
};

/// Belongs to one thread, as its meter does.
class TaskRunner {
public:
  explicit TaskRunner(const Workshop &shop) : shop(shop) {}

  /// Throws if the meter fails.
  v1::TaskResult run(const Job &job);

private:
  Outcome analyse(uint32_t task, const std::string &content, const Request &request,
                  Meter &own) const;
  v1::TaskResult runWhole(const Job &job);
  std::optional<std::set<size_t>> casualtiesOf(const Job &job, const std::string &copy,
                                               const answers::Module &truth);
  void keepAbridged(const Job &job, const Outcome &outcome);

  const Workshop &shop;
  /// Null until the first task.
  std::unique_ptr<Meter> meter;
};

} // namespace scevtrack::worker
