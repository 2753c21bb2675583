// A worker that runs as a child of this process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace scevtrack::server {

struct WorkerSpec {
  std::string serverAddress;
  std::string token;
  std::string engine;
  unsigned jobs = 1;
  /// See Hello.batch.
  uint64_t batch = 0;
};

/// The worker is killed when this object is destroyed, or when the thread that made it ends.
class WorkerProcess {
public:
  explicit WorkerProcess(const WorkerSpec &spec);
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess();

  /// The exit status as a shell gives it, or none while the worker runs.
  std::optional<int> poll();
  int wait();

private:
  void reap(int options);

  pid_t pid = 0;
  std::optional<int> exitStatus;
};

} // namespace scevtrack::server
