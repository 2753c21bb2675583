// What the worker asks of its allocator. The ordinary worker links FastHeap.cpp, and the one that
// callgrind runs links RepeatableHeap.cpp.
#pragma once

#include <functional>

namespace scevtrack::worker {

/// Whether addresses repeat; then a process may analyse only one module at a time.
bool heapIsRepeatable();

/// Call once, at the start.
void setUpHeap();

/// Runs `work`, which analyses one module. On a repeatable heap it gets the same addresses as in
/// any other process, provided that all that earlier calls allocated has been freed.
void withFreshHeap(const std::function<void()> &work);

} // namespace scevtrack::worker
