// The engine in worker/scev, behind the adapter's interface.
#pragma once

#include "scevtrack/Evolution.h"
#include "worker/adapter/Analysis.h"

namespace scevtrack::adapter {

/// As analyseNatively, on an instance that the caller has made.
std::unique_ptr<Analysis> analyseWith(const Subject &subject,
                                      std::shared_ptr<scev::Queries> instance);

} // namespace scevtrack::adapter
