// Puts what the checker saw into words.
#pragma once

#include "proto/answers/Findings.h"
#include "scevtrack/v1/worker.pb.h"

namespace scevtrack::worker {

answers::AuditSettings settingsFor(const v1::CheckOptions &options);
answers::Focus focusOf(const v1::Task &task);

/// `standard` has the function's answers to the standard query set.
void addFindings(const answers::Function &standard, const answers::Audit &audit,
                 v1::CheckResult &result);

} // namespace scevtrack::worker
