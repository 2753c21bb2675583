// The GetLoop and GetRivals calls.
#pragma once

#include "scevtrack/v1/details.pb.h"
#include "server/history/History.h"

namespace scevtrack::server {

/// `run` and `base` are those that the request names.
v1::LoopDetail describeLoop(AnswerReader &reader, const Catalog &catalog,
                            const v1::LoopRequest &request, const v1::Run &run,
                            const std::optional<v1::Run> &base);

v1::Rivals describeRivals(storage::Database &database, Historian &historian, const v1::Run &run);

} // namespace scevtrack::server
