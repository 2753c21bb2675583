// Lets a command end in good order on SIGINT or SIGTERM.
#pragma once

#include <chrono>

namespace scevtrack::cli {

/// From now on the first of these signals is only noted. A second one kills the process.
void deferInterrupts();

/// Whether a signal has come. Waits up to `patience` for one.
bool interrupted(std::chrono::milliseconds patience = {});

} // namespace scevtrack::cli
