// `worker`: keeps worker processes going. Each serves one batch, or dies trying.
#include "clients/cli/Client.h"
#include "clients/cli/Home.h"
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"
#include "worker/host/Installation.h"
#include "worker/host/WorkerProcess.h"

#include <future>

namespace scevtrack::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// None if it was interrupted.
std::optional<int> serveOneBatch(const host::WorkerSpec &spec) {
  host::WorkerProcess worker(spec);
  while (!worker.poll() && !interrupted(20ms)) {
  }
  return worker.poll();
}

ExitStatus keepWorking(const host::WorkerSpec &spec) {
  // One that is to end by itself must not hold its machine for a server that is gone.
  Clock::duration patience = spec.patienceSeconds > 0 ? std::chrono::seconds(spec.patienceSeconds)
                             : spec.run != 0          ? reconnectionPatience
                                                      : Clock::duration::max();
  constexpr Clock::time_point never = Clock::time_point::max();
  Clock::time_point failingSince = never;
  std::string lastComplaint;
  while (!interrupted()) {
    std::optional<int> status = ServiceFailure;
    try {
      status = serveOneBatch(spec);
      lastComplaint.clear();
    } catch (const Error &error) {
      if (error.code() != Error::FailedPrecondition)
        throw;
      // While LLVM is being rebuilt, the engine cannot be.
      if (std::exchange(lastComplaint, error.what()) != error.what())
        printNote(lastComplaint + "\nstill trying");
    }
    if (status == host::noWorkStatus || status == BadInput)
      return status == BadInput ? BadInput : Success;
    if (status != ServiceFailure) {
      failingSince = never;
      continue;
    }
    failingSince = std::min(failingSince, Clock::now());
    if (Clock::now() - failingSince > patience)
      return ServiceFailure;
    interrupted(1s);
  }
  return Success;
}

} // namespace

ExitStatus work(const Arguments &arguments) {
  const std::string &engine = arguments.options.engine();
  host::WorkerSpec spec{endpointOf(arguments), engine.empty() ? host::defaultEngine : engine,
                        arguments.options.meter(), jobsOf(arguments)};
  spec.run = arguments.runId;
  spec.patienceSeconds = arguments.idleSeconds;
  if (arguments.cacheMebibytes > 0) {
    spec.cache =
        arguments.cache.empty() ? host::cacheFolder() : std::filesystem::path(arguments.cache);
    spec.cacheMebibytes = arguments.cacheMebibytes;
  }
  deferInterrupts();
  std::vector<std::future<ExitStatus>> keepers;
  keepers.reserve(spec.processes());
  for (unsigned i = 0; i < spec.processes(); ++i)
    keepers.push_back(std::async(std::launch::async, keepWorking, spec));
  ExitStatus status = Success;
  for (std::future<ExitStatus> &keeper : keepers)
    status = std::max(status, keeper.get());
  return status;
}

} // namespace scevtrack::cli
