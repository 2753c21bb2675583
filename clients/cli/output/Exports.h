// Figures in the formats of other tools.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

namespace scevtrack::cli {

// CSV as in RFC 4180. A cell that a spreadsheet would take for a formula gets an apostrophe in
// front.
std::string loopsCsvHeader();
/// A row for each loop.
std::string loopsAsCsv(const v1::ModuleResult &module);
/// With its header, and a row for each change.
std::string changesAsCsv(const v1::Comparison &comparison);

// These have one benchmark for the corpus and one for each project.

/// LNT's report format 2, for its default suite "nts". An empty `order` means the run's date.
std::string asLntReport(const v1::Report &report, const std::string &order);
/// Bencher Metric Format 0 or 1.
std::string asBencherMetrics(const v1::Report &report, unsigned version);

} // namespace scevtrack::cli
