// Measures what the calling thread spends.
#pragma once

#include "worker/adapter/Engine.h"

#include <memory>

namespace scevtrack::worker {

/// Belongs to the thread that made it.
class Meter {
public:
  virtual ~Meter() = default;

  virtual void start() = 0;
  /// Returns the cost since `start`.
  virtual Cost stop() = 0;
  /// Whether a reading has been lost. The calls above run inside LLVM, so they cannot throw.
  bool hasFailed() const { return failed; }

protected:
  bool failed = false;
};

/// Throws FailedPrecondition, with the cause, if this process cannot use the meter.
std::unique_ptr<Meter> makeMeter(std::string_view name);

bool canUseMeter(std::string_view name);

// The kinds, for makeMeter.
uint64_t threadNanoseconds();
std::unique_ptr<Meter> makeCounter(bool software);
std::unique_ptr<Meter> makeCallgrind();

} // namespace scevtrack::worker
