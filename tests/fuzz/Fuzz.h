// What the fuzzers share. Each defines `tryInput`, which may refuse its input with an Error, and in
// no other way.
#pragma once

#include "proto/wire/Error.h"

#include <sys/mman.h>
#include <unistd.h>

#include <string>

namespace scevtrack::fuzz {

void tryInput(const std::string &bytes);

/// The path of a file that holds them until the next call.
inline std::string asFile(const std::string &bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    std::abort();
  return fmt::format("/proc/self/fd/{}", file);
}

} // namespace scevtrack::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer calls it.
extern "C" [[gnu::visibility("default")]] int LLVMFuzzerTestOneInput(const char *data,
                                                                     size_t size) try {
  scevtrack::fuzz::tryInput({data, size});
  return 0;
} catch (const scevtrack::Error &) {
  return 0;
}
