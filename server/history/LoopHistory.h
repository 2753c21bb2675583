// Follows single loops back through the commits, as `compare` would match them at each step.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "server/AnswerReader.h"

#include <span>

namespace scevtrack::server {

/// `chain` is oldest first. The loops are those that fit the request in the newest run that has
/// any. Throws if there are none, or too many.
void followLoops(AnswerReader &reader, std::span<const v1::Run *const> chain,
                 const v1::HistoryRequest &request, v1::History &history);

} // namespace scevtrack::server
