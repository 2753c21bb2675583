// The second workload: a pass pipeline, with its cost by pass and by function. Unlike queries on
// frozen IR, it pays for keeping ScalarEvolution up to date, and meets the bugs in that.
#pragma once

#include "worker/adapter/Engine.h"

namespace llvm {
class Module;
}

namespace scevtrack::adapter {

/// Runs `settings.pipeline`, which must be well formed, and adds to `outcome`. Output that is not
/// valid IR, and a ScalarEvolution that fails verification, are fatal errors.
void meterPasses(llvm::Module &module, const EngineSettings &settings, Observer &observer,
                 PipelineOutcome &outcome);

} // namespace scevtrack::adapter
