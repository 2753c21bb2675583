#pragma once

#include "scevtrack/v1/operations.pb.h"

namespace scevtrack::server {

/// In version 0.0.4 of Prometheus's text format. No label holds a user's text.
std::string toMetrics(const v1::Activity &activity);

} // namespace scevtrack::server
