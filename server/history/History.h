// The GetHistory call.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "server/compare/Comparer.h"

#include <optional>

namespace scevtrack::server {

/// `tip` is the run that the request names, if it names one.
v1::History makeHistory(storage::Database &database, Comparer &comparer,
                        const v1::HistoryRequest &request, const std::optional<v1::Run> &tip);

} // namespace scevtrack::server
