// Answers the standard query set on a 256 KiB stack. For each file it prints the CPU seconds, and
// the bytes of heap that the first function's instance held.
//
//   engine-scale native|llvm FILE...
#include "tests/engine/Harness.h"
#include "worker/adapter/Analysis.h"

#include <llvm/Support/thread.h>
#include <malloc.h>

#include <ctime>

using namespace scevtrack;

namespace {

size_t heapInUse() {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  // One heap, which keeps what is freed, as the worker's allocator does.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  adapter::Analyser analyser =
      llvm::StringRef(argv[1]) == "llvm" ? adapter::analyseWithLlvm : adapter::analyseNatively;
  for (const char *path : llvm::ArrayRef(argv + 2, argc - 2)) {
    std::clock_t ticks = 0;
    size_t bytes = 0;
    auto measure = [&](const adapter::Subject &subject) {
      std::clock_t start = std::clock();
      std::unique_ptr<adapter::Analysis> analysis = analyser(subject);
      ticks += std::clock() - start;
      // Asking walks the whole heap, so it is done once.
      if (bytes == 0) {
        bytes = heapInUse();
        analysis.reset();
        bytes -= heapInUse();
      }
    };
    std::string error =
        harness::forEachSubject(harness::readFile(path), [&](const adapter::Subject &subject) {
          llvm::thread(std::optional(256U * 1024), [&] { measure(subject); }).join();
        });
    if (!error.empty()) {
      llvm::errs() << path << ": " << error << '\n';
      return 2;
    }
    llvm::outs() << static_cast<double>(ticks) / CLOCKS_PER_SEC << ' ' << bytes << '\n';
  }
}
