// The limits that both ends of a call must agree on. docs/limits.md lists them all.
#pragma once

#include <cstddef>

namespace scevtrack::limits {

inline constexpr size_t mebibyte = size_t{1} << 20;

/// One module, after decompression. Also bounds its answers, packed or printed. SQLite takes
/// rows of up to 10^9 bytes.
inline constexpr size_t moduleBytes = 900 * mebibyte;
inline constexpr size_t messageBytes = moduleBytes + 16 * mebibyte;
/// A page of several items stays under the 4 MiB that gRPC clients accept by default.
inline constexpr size_t pageBytes = 3 * mebibyte;
inline constexpr size_t modulesInRun = 1'000'000;
/// A path, a commit name or any other label.
inline constexpr size_t labelBytes = 4096;
inline constexpr unsigned jobs = 1024;
/// On a server, with one for each worker process.
inline constexpr unsigned callsAtOnce = 2048;
inline constexpr unsigned callsOnConnection = 128;
/// Of a pair that is timed by turns.
inline constexpr unsigned fewestRounds = 4;
inline constexpr unsigned mostRounds = 100;

} // namespace scevtrack::limits
