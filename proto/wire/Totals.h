// Sums over results.
#pragma once

#include "scevtrack/v1/packed.pb.h"
#include "scevtrack/v1/runs.pb.h"

namespace scevtrack {

v1::Totals totalsOf(const v1::ModuleResult &module);
void accumulate(v1::Totals &sum, const v1::Totals &part);

/// A module's whole cost.
struct Spending {
  uint64_t nanoseconds = 0;
  uint64_t instructions = 0;
};
Spending spendingOf(const v1::PackedCosts &costs, const v1::PipelineResult &pipeline);
/// Sets the module's seconds, and its instructions if any were counted.
void setSpending(v1::ModuleResult &module, Spending spending);

inline double secondsOf(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

} // namespace scevtrack
