#pragma once

#include "proto/answers/Answers.h"
#include "proto/wire/Meters.h"
#include "scevtrack/v1/results.pb.h"

namespace scevtrack {

/// Whether a function can be analysed without the bodies of the others: in an abridged copy, or in
/// a share of its module. That could move a count of instructions, so only a clock may be the
/// meter.
inline bool allowsShortcuts(const v1::Options &options) {
  return options.passes() == answers::defaultPasses && options.pipeline().empty() &&
         !options.has_check() && options.meter() == meters::time;
}

} // namespace scevtrack
