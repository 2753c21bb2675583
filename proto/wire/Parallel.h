#pragma once

#include <oneapi/tbb/parallel_for.h>

namespace scevtrack {

/// Calls `work` with each index below `count`, on all cores if there are very many. The calling
/// thread takes on nothing else meanwhile, so it may hold a lock.
template <class Work> void forEachIndex(size_t count, Work work) {
  constexpr size_t fewestWorthSharing = 512;
  if (count >= fewestWorthSharing)
    return tbb::this_task_arena::isolate([&] { tbb::parallel_for(size_t{0}, count, work); });
  for (size_t index = 0; index < count; ++index)
    work(index);
}

} // namespace scevtrack
