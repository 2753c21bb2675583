#include "worker/Heap.h"

#include <mimalloc.h>

namespace scevtrack::worker {

bool heapIsRepeatable() { return false; }

void setUpHeap() {
  // What one module frees the next one needs, and faulting it back in would be charged to the
  // engine.
#ifndef SCEVTRACK_SANITIZED
  mi_option_set(mi_option_decommit_delay, 1000);
#endif
}

Layout withFreshHeap(const std::function<void()> &work) {
  work();
  return Layout::Arbitrary;
}

} // namespace scevtrack::worker
