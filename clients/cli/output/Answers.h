// Answers and runs as text.
#pragma once

#include "scevtrack/v1/runs.pb.h"

namespace scevtrack::cli {

/// "loop %header at file.c:12"
std::string describeLoop(const v1::LoopResult &loop);
/// The exact count, or "unknown" with the reason.
std::string describeExact(const v1::LoopResult &loop);
std::string describePredicated(const v1::LoopResult &loop);
/// The expression and both ranges.
std::string describeValue(const v1::ValueResult &value);
/// "CRASHED: stack overflow ..."
std::string describeStatus(const v1::ModuleResult &module);
/// "#3 abc123 (llvm: LLVM 22.1.8)"
std::string describeRun(const v1::Run &run);
std::string orUnknown(const std::string &answer);

void printModule(const v1::ModuleResult &module);
/// Says on standard error that object files without bitcode were passed over.
void noteSkipped(size_t count);

} // namespace scevtrack::cli
