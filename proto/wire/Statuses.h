// Who is at fault for a module's status.
#pragma once

#include "scevtrack/v1/results.pb.h"

namespace scevtrack {

constexpr bool blamesInput(v1::Status status) {
  return status == v1::UNREADABLE || status == v1::INVALID || status == v1::TOO_NEW ||
         status == v1::TOO_LARGE || status == v1::NO_BITCODE;
}

constexpr bool blamesEngine(v1::Status status) {
  return status == v1::CRASHED || status == v1::TIMED_OUT || status == v1::OUT_OF_MEMORY;
}

} // namespace scevtrack
