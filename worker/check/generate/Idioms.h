#pragma once

#include <cstdint>
#include <string>

namespace scevtrack::check {

/// As generateModule, with one loop that is, or nearly is, of a family that has a rule of its own.
std::string generateIdiom(uint64_t seed);

} // namespace scevtrack::check
