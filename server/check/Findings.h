// From each module's findings to a report.
#pragma once

#include "scevtrack/v1/results.pb.h"

namespace scevtrack::server {

void addToReport(v1::CheckReport &report, const v1::ModuleResult &module);

/// Call after the last module.
void rankGroups(v1::CheckReport &report);

} // namespace scevtrack::server
