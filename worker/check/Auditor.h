// All the checks of one function.
#pragma once

#include "proto/answers/Findings.h"
#include "worker/adapter/Analysis.h"

namespace scevtrack::check {

/// None if the function is not among those to check. This leaves `subject` with more values.
std::optional<answers::Audit> audit(adapter::Analyser analyser, adapter::Subject &subject,
                                    const answers::AuditSettings &settings,
                                    const answers::Focus &focus, unsigned instructionsInModule);

} // namespace scevtrack::check
