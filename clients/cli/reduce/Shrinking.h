// Runs llvm-reduce with a test that is a function of this process.
#pragma once

#include "clients/cli/reduce/Tools.h"

#include <functional>

namespace scevtrack::cli {

/// Returns the smallest text IR that it found. `scratch` is a private folder. An interrupt ends the
/// search early.
std::string shrink(const Tools &tools, const std::filesystem::path &scratch,
                   const std::string &module,
                   const std::function<bool(const std::string &)> &isInteresting);

} // namespace scevtrack::cli
