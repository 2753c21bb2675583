// Writes a test in LLVM's conventions: it holds LLVM to what it prints today, under a FIXME.
#pragma once

#include "clients/cli/reduce/Tools.h"
#include "scevtrack/v1/results.pb.h"

namespace scevtrack::cli {

/// `module` is text IR, and `options` are those of the run whose `opt` is in `tools`. It runs that
/// in `scratch`. If it crashes, the test is marked as an expected failure.
std::string writeLitTest(const std::string &module, const v1::Witness &witness,
                         const v1::Options &options, const Tools &tools,
                         const std::filesystem::path &scratch);

} // namespace scevtrack::cli
