// The verdict on what two runs cost.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

namespace scevtrack::server {

/// The times are those of the modules that both runs analysed.
v1::Cost judgeCost(const v1::Run &base, const v1::Run &next, double baseSeconds,
                   double nextSeconds);

} // namespace scevtrack::server
