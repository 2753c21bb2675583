// Sums over results.
#pragma once

#include "scevtrack/v1/packed.pb.h"
#include "scevtrack/v1/runs.pb.h"

namespace scevtrack {

v1::Totals totalsOf(const v1::ModuleResult &module);
void accumulate(v1::Totals &sum, const v1::Totals &part);

uint64_t totalOf(const v1::PackedCosts &costs);
inline double secondsOf(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

} // namespace scevtrack
