// Finds which function or loop of one run is which in another.
#pragma once

#include "proto/answers/Answers.h"

#include <optional>

namespace scevtrack::server {

/// Indices into the two sides. One is absent for what the other side alone has.
struct Match {
  std::optional<size_t> base;
  std::optional<size_t> next;
};

// Each returns every item of both sides once, in the order of `next`, then what only `base` has.

/// By name.
std::vector<Match> matchFunctions(const answers::Module &base, const answers::Module &next);

/// By identity. A loop whose own exit test was edited has a new identity, so what is left over is
/// matched by its body, its source location and its place among the others.
std::vector<Match> matchLoops(const answers::Function &base, const answers::Function &next);

/// By key.
std::vector<Match> matchKeys(std::span<const uint64_t> base, std::span<const uint64_t> next);

} // namespace scevtrack::server
