// Says why a loop has no count, as far as the IR alone can tell.
#pragma once

#include "worker/adapter/Transcript.h"

namespace scevtrack::adapter {

/// Sets `reason` and `blame` from the first exit that no analysis of register arithmetic could
/// count. Returns false, and sets nothing, if there is none.
bool blameObstacle(const llvm::Loop &loop, Transcript &transcript, answers::Loop &record);

} // namespace scevtrack::adapter
