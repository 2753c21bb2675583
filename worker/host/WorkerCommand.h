// How a worker process is started. worker/main.cpp reads these command lines.
#pragma once

#include "worker/host/Engines.h"
#include "worker/host/Process.h"

namespace scevtrack::host {

struct WorkerSpec {
  std::string serverAddress;
  std::string token;
  std::string engine;
  /// Only callgrind takes a worker of its own kind.
  std::string meter;
  /// For all the processes together.
  unsigned jobs = 1;
  // See Hello.
  uint64_t batch = 0;
  uint32_t seat = 0;

  /// How many processes do the jobs: valgrind runs one thread of a process at a time.
  unsigned processes() const;
};

/// The worker dies with the thread that starts it. Throws as `readyEngine` does.
Process startWorker(const WorkerSpec &spec);

/// Loads an engine as a worker would, and prints its version.
Command probeCommand(const EngineFiles &engine);

} // namespace scevtrack::host
