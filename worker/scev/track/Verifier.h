#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

/// See Evolution::verify.
bool verifyResults(Core &core, llvm::raw_ostream &faults);

} // namespace scevtrack::scev
