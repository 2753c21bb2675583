// The one hash of expressions, for all engines.
#pragma once

#include "proto/answers/Dag.h"

namespace scevtrack::answers {

/// The version of everything that goes into a hash or a key: this file, the numbers of the
/// operators, and worker/adapter/Identities.cpp.
inline constexpr uint32_t hashScheme = 1;

/// Folds `value` into `state`. The order of calls matters. Stored hashes depend on these constants,
/// which is why this is no library's function.
constexpr uint64_t mix(uint64_t state, uint64_t value) {
  uint64_t x = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15 + value + 0x632be59bd9b4e019;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

struct NodeHash {
  /// Ignores names, flags and the order of commutative operands.
  uint64_t shape = 0;
  /// Which flags stand where in the expression; 0 if it has none.
  uint64_t flags = 0;

  bool operator==(const NodeHash &) const = default;
};

/// The hash of each node, by its id.
std::vector<NodeHash> hashNodes(const Dag &dag);

} // namespace scevtrack::answers
