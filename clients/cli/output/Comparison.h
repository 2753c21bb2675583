// Comparisons as text.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

namespace scevtrack::cli {

void printComparison(const v1::Comparison &comparison);
/// To paste into a review.
void printAsMarkdown(const v1::Comparison &comparison);

/// The answers that differ, one under the other.
void printLoopChange(const v1::Change &change);
/// "exact_lost 2, max_looser 1"
std::string describeSummary(const v1::Summary &summary);

} // namespace scevtrack::cli
