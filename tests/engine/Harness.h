// Reads IR and sets up what an engine needs, for the engine's tests and tools.
#pragma once

#include "worker/adapter/Subject.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace scevtrack::harness {

std::string readFile(const std::string &path);

/// Visits each function with a loop. Returns why the module cannot be read, or "".
std::string forEachSubject(const std::string &content,
                           llvm::function_ref<void(adapter::Subject &)> visit);

/// Asks the native engine the standard query set backwards, shuffled, and each query on an instance
/// of its own. Returns the first answer that differs from asking forwards, or "".
std::string findOrderDependence(const adapter::Subject &subject);

} // namespace scevtrack::harness
