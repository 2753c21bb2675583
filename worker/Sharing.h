// Divides a large module among threads. An LLVMContext is for one thread, so each reads its own
// share of the functions.
#pragma once

#include "scevtrack/v1/worker.pb.h"
#include "worker/adapter/Engine.h"

#include <atomic>
#include <functional>

namespace scevtrack::worker {

/// Thread-safe.
class Sharing {
public:
  /// At most so many threads are lent at once.
  explicit Sharing(unsigned threads) : spare(threads) {}

  /// Calls `analyse` once for each share, on threads of their own, and joins the answers and their
  /// times. None if the module is small or not bitcode, no thread is spare, or a share has a fault.
  std::optional<v1::TaskResult> tryInShares(const std::string &content, const Request &request,
                                            const std::function<Outcome(const Request &)> &analyse);

private:
  std::atomic<size_t> spare;
};

} // namespace scevtrack::worker
