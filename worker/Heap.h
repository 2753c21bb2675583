// What the worker asks of its allocator. The ordinary worker links FastHeap.cpp, and the one that
// callgrind runs links RepeatableHeap.cpp.
#pragma once

#include <cstdint>
#include <functional>

namespace scevtrack::worker {

/// Whether addresses repeat; then a process may analyse only one module at a time.
bool heapIsRepeatable();

/// Call once, at the start.
void setUpHeap();

enum class Layout : uint8_t {
  /// As in any other process.
  Repeatable,
  /// The work paid for something that is set up only once. Running it again will not.
  FirstUse,
  /// An ordinary heap, or one in which earlier work has left something behind.
  Arbitrary,
};

/// Runs `work`, which analyses one module, and says what addresses it got.
Layout withFreshHeap(const std::function<void()> &work);

} // namespace scevtrack::worker
