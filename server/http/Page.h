// The dashboard as one HTML file that loads nothing else.
#pragma once

#include "scevtrack/v1/details.pb.h"

namespace scevtrack::server {

/// With a snapshot the page shows that, and otherwise it asks the server that it came from. `reach`
/// holds the options that its commands need, as in proto/wire/Commands.h.
std::string dashboardPage(const std::string &reach, const v1::Snapshot *snapshot = nullptr);

} // namespace scevtrack::server
