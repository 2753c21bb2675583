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
/// "#3"
std::string idOf(const v1::Run &run);
/// A hash is cut to 12 digits.
std::string shortCommit(const v1::Run &run);
/// The instructions if they were counted, and otherwise the time.
std::string describeCost(double seconds, uint64_t instructions);
/// The options that shape a run's answers, as words of a command, each after a space.
std::string describeOptions(const v1::Options &options);
std::string orUnknown(const std::string &answer);

void printModule(const v1::ModuleResult &module, bool withCosts = false);
/// Says on standard error that object files without bitcode were passed over.
void noteSkipped(size_t count);

} // namespace scevtrack::cli
