// Random functions with loops on narrow integers, where wrapping is never far away.
#pragma once

#include <cstdint>
#include <string>

namespace scevtrack::check {

/// The text of a valid module that defines one function, @f, with at least one loop. The same seed
/// gives the same text everywhere.
std::string generateModule(uint64_t seed, unsigned llvmVersion = 22);

} // namespace scevtrack::check
