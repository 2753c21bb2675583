// The worker's oneTBB pipeline: receive a module, analyse it, pack and send the answers.
#pragma once

#include "worker/Link.h"
#include "worker/Watchdog.h"
#include "worker/adapter/Engine.h"

namespace scevtrack::worker {

/// Analyses up to `jobs` modules at once, until the server has no more.
void runPipeline(Link &link, const Engine &engine, Watchdog &watchdog, const std::string &meter,
                 unsigned jobs);

} // namespace scevtrack::worker
