// What the adapter needs from a scalar evolution engine.
#pragma once

#include "worker/adapter/Transcript.h"

#include <memory>

namespace scevtrack::adapter {

/// One instance of an engine, for one function. Its construction and its destruction are metered.
class Analysis {
public:
  virtual ~Analysis() = default;

  /// Writes the answers to the standard query set, then asks the extra queries and writes those.
  virtual void transcribe(Transcript &transcript) = 0;
};

/// Builds an instance and answers the standard query set. `subject` must outlive the result.
using Analyser = std::unique_ptr<Analysis> (*)(const Subject &subject);

/// LLVM's ScalarEvolution.
std::unique_ptr<Analysis> analyseWithLlvm(const Subject &subject);
/// The engine in worker/scev.
std::unique_ptr<Analysis> analyseNatively(const Subject &subject);

} // namespace scevtrack::adapter
