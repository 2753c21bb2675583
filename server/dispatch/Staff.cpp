#include "server/dispatch/Staff.h"

#include <thread>

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

constexpr unsigned mostFailedStarts = 5;

/// Keeps one worker alive until the batch is over.
void keepWorkerAlive(Batch &batch, const host::WorkerSpec &spec) {
  Batch::Attendance now;
  unsigned failedStarts = 0;
  while (!now.over) {
    Batch::Attendance before = now;
    std::optional<int> status;
    std::string log;
    {
      host::WorkerProcess worker(spec);
      while (!now.over && now.left == before.left && !(status = worker.poll()))
        now = batch.attendance(now, 20ms, spec.seat);
      log = worker.valgrindLog();
    }
    // Its tasks must be back before the next worker asks for some.
    do
      now = batch.attendance(now, now.left < now.joined ? 20ms : 0ms, spec.seat);
    while (!now.over && now.left < now.joined);

    failedStarts = now.worked == before.worked ? failedStarts + 1 : 0;
    if (failedStarts == mostFailedStarts && !now.over)
      throw Error(Error::Internal, "the worker for engine '{}' does not start (exit status {}){}{}",
                  spec.engine, status.value_or(0), log.empty() ? "" : "\n", log);
  }
}

} // namespace

void staff(Batch &batch, host::WorkerSpec spec) {
  std::vector<std::jthread> keepers;
  // The first starts at once, and each further one only when there is work for it.
  for (; spec.seat < spec.processes() && (spec.seat == 0 || batch.awaitTasks(spec.seat));
       ++spec.seat)
    keepers.emplace_back([&batch, spec] {
      try {
        keepWorkerAlive(batch, spec);
      } catch (const std::exception &error) {
        batch.abort(Error(Error::Internal, "{}", error.what()));
      }
    });
}

} // namespace scevtrack::server
