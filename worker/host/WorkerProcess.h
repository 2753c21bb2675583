// A worker that runs as a child of this process. worker/main.cpp reads its orders.
#pragma once

#include "proto/wire/Channel.h"
#include "worker/host/Engines.h"
#include "worker/host/Files.h"
#include "worker/host/ModuleCache.h"
#include "worker/host/Process.h"

namespace scevtrack::host {

inline constexpr const char *ordersVariable = "SCEVTRACK_WORKER";
/// The exit status of a worker for which the server has nothing, now or later.
inline constexpr int noWorkStatus = 4;

struct WorkerSpec {
  Endpoint server;
  std::string engine;
  /// Only callgrind takes a worker of its own kind.
  std::string meter;
  /// For all the processes together.
  unsigned jobs = 1;
  // See Hello.
  uint64_t batch = 0;
  uint32_t seat = 0;
  uint32_t run = 0;
  uint32_t patienceSeconds = 0;
  /// Where to keep modules. Empty for nowhere.
  std::filesystem::path cache = {};
  uint32_t cacheMebibytes = ModuleCache::defaultMebibytes;

  /// How many processes do the jobs: valgrind runs one thread of a process at a time.
  unsigned processes() const;
};

/// The worker is killed when this object is destroyed, or when the thread that made it ends.
class WorkerProcess {
public:
  /// Throws as `readyEngine` does.
  explicit WorkerProcess(const WorkerSpec &spec);

  /// The exit status as a shell gives it, or none while the worker runs.
  std::optional<int> poll() { return process.poll(); }
  /// The end of what valgrind has said, if it runs the worker.
  std::string valgrindLog() const;

private:
  Descriptor log;
  Process process;
};

/// Loads an engine as a worker would, and prints its version.
Command probeCommand(const EngineFiles &engine);

} // namespace scevtrack::host
