// An allocator under which a module costs the same, to the instruction, in every process.
//
// LLVM hashes pointers, so the work that it does depends on their values, and with an ordinary
// allocator those depend on every module that came before. Here each module starts at one fixed
// address with empty free lists. Other threads use the C library's allocator, as does this one
// between modules and while it initialises a static variable, which will outlive the module.
#include "proto/wire/Error.h"
#include "worker/Heap.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): glibc's own names.
extern "C" {
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace scevtrack::worker {
namespace {

/// Within what valgrind leaves to its client, and far above where it starts to hand that out.
constexpr uintptr_t regionStart = uintptr_t{32} << 30;
constexpr size_t regionBytes = size_t{16} << 30;
constexpr size_t grain = 16;

/// Stands before each block.
struct alignas(grain) Header {
  size_t capacity;
  Header *nextFree;
};

class Region {
public:
  static bool holds(const void *block) {
    return reinterpret_cast<uintptr_t>(block) - regionStart < regionBytes;
  }
  static Header &headerOf(void *block) { return static_cast<Header *>(block)[-1]; }

  void map() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a fixed address is the point.
    void *wanted = reinterpret_cast<void *>(regionStart);
    if (mmap(wanted, regionBytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != wanted)
      throw Error(Error::Internal, "cannot reserve {} GiB of addresses for callgrind's heap",
                  regionBytes >> 30);
    start = static_cast<char *>(wanted);
  }

  /// False while anything is still in use; it then carries on as an ordinary allocator.
  bool restart() {
    if (blocksInUse > 0)
      return false;
    used = 0;
    freeLists = {};
    return true;
  }

  void *allocate(size_t alignment, size_t size) {
    if (size >= regionBytes)
      return nullptr;
    size_t capacity = size <= smallBytes ? (size + grain - 1) & -grain : std::bit_ceil(size);
    Header *&list = freeListFor(capacity);
    Header *header = list;
    if (header && (reinterpret_cast<uintptr_t>(header + 1) & (alignment - 1)) == 0) {
      list = header->nextFree;
    } else {
      size_t offset = (used + sizeof(Header) + alignment - 1) & -alignment;
      if (offset + capacity >= regionBytes)
        return nullptr;
      used = offset + capacity;
      header = &headerOf(start + offset);
      header->capacity = capacity;
    }
    ++blocksInUse;
    return header + 1;
  }

  void release(void *block) {
    Header &header = headerOf(block);
    Header *&list = freeListFor(header.capacity);
    header.nextFree = list;
    list = &header;
    --blocksInUse;
  }

private:
  /// Sizes up to this are multiples of the grain, and larger ones are powers of two.
  static constexpr size_t smallBytes = 1024;

  Header *&freeListFor(size_t capacity) {
    return freeLists[capacity <= smallBytes ? capacity / grain
                                            : smallBytes / grain + std::countr_zero(capacity)];
  }

  char *start = nullptr;
  size_t used = 0;
  size_t blocksInUse = 0;
  std::array<Header *, smallBytes / grain + 64> freeLists{};
};

constinit Region region;
constinit thread_local bool analysing = false;
constinit thread_local unsigned staticsUnderway = 0;
constinit thread_local bool metNewStatic = false;

void *allocate(size_t alignment, size_t size) {
  return analysing && staticsUnderway == 0 ? region.allocate(alignment, size)
                                           : __libc_memalign(alignment, size);
}

/// The definition that this program's own hides.
template <class Function> Function *original(Function &, const char *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

} // namespace

bool heapIsRepeatable() { return true; }

void setUpHeap() { region.map(); }

Layout withFreshHeap(const std::function<void()> &work) {
  bool fresh = region.restart();
  metNewStatic = false;
  analysing = true;
  work();
  analysing = false;
  return metNewStatic ? Layout::FirstUse : fresh ? Layout::Repeatable : Layout::Arbitrary;
}

} // namespace scevtrack::worker

// These replace the C library's for the whole process, and `new` is built on them.
#pragma GCC visibility push(default)
using namespace scevtrack::worker;

void *malloc(size_t size) noexcept { return allocate(grain, size); }

void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(std::max(alignment, grain), size);
}

int posix_memalign(void **block, size_t alignment, size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block ? 0 : ENOMEM;
}

void *calloc(size_t count, size_t size) noexcept {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    return nullptr;
  void *block = allocate(grain, bytes);
  return block ? std::memset(block, 0, bytes) : nullptr;
}

void free(void *block) noexcept {
  if (Region::holds(block))
    region.release(block);
  else
    __libc_free(block);
}

void *realloc(void *block, size_t size) noexcept {
  if (!block)
    return malloc(size);
  if (!Region::holds(block))
    return __libc_realloc(block, size);
  size_t capacity = Region::headerOf(block).capacity;
  if (size <= capacity)
    return block;
  void *larger = malloc(size);
  if (larger) {
    std::memcpy(larger, block, capacity);
    free(block);
  }
  return larger;
}

// The compiler calls these around the initialisation of each static variable in a function.
int abi::__cxa_guard_acquire(__guard *guard) {
  int first = original(__cxa_guard_acquire, "__cxa_guard_acquire")(guard);
  staticsUnderway += first;
  return first;
}

void abi::__cxa_guard_release(__guard *guard) noexcept {
  --staticsUnderway;
  metNewStatic = true;
  original(__cxa_guard_release, "__cxa_guard_release")(guard);
}
#pragma GCC visibility pop
