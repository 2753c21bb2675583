// The families of exit tests. To add one, write a Rule in a file of its own, declare it here and
// list it in Tests.cpp.
#pragma once

#include "worker/scev/counts/Exit.h"

namespace scevtrack::scev {

/// Returns none for a test that is not of its family. See ExitCount for what it must guarantee.
using Rule = std::optional<ExitCount>(Exit &exit, const Test &test);

// For recurrences.
Rule countInvariant;
Rule countEquality;
Rule countOrdered;
Rule countUntilWrap;
Rule countSubtracted;
Rule countNarrowed;
Rule countPolynomial;

// For other phis, in a test that has been unfolded. See Unfolding.h.
Rule countImplied;
Rule countDisguised;
Rule countShrinking;
Rule countGrowing;
Rule countBitScan;
Rule countClearedBits;
Rule countStripMined;
Rule countByCases;

// These give maxima, and do not mind what the test reads from memory.
Rule boundShift;
Rule boundBisection;
Rule boundMonotonic;

/// Ordered.cpp: as countOrdered, but only the maximum and the sweep.
Rule boundOrdered;
/// Predicated.cpp: the exact count under conditions, which it adds to the exit's, or else null.
Ref countUnderConditions(Exit &exit, const Test &test);
/// Simulation.cpp: the first iteration in which `stays` fails, if `condition` follows from
/// constants.
std::optional<uint64_t> simulate(const Exit &exit, const llvm::Value &condition, Stays stays);
/// Objects.cpp: a constant maximum from the accesses in `spine`, or null. Those are the blocks that
/// every whole iteration runs, in order.
Ref boundByObjects(CountedLoop &counted, Scope &scope,
                   llvm::ArrayRef<const llvm::BasicBlock *> spine);

} // namespace scevtrack::scev
