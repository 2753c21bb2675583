// The worker's oneTBB pipeline: receive a module, analyse it, pack and send the answers.
#pragma once

#include "worker/TaskRunner.h"

namespace scevtrack::worker {

/// Analyses up to `jobs` modules at once, until the server has no more.
void runPipeline(Link &link, const Workshop &shop, unsigned jobs);

} // namespace scevtrack::worker
