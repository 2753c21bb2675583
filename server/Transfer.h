// The ExportRun and ImportRun calls.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

namespace scevtrack::server {

/// Stops once `write` returns false.
void exportRun(storage::Database &database, const v1::Run &run,
               const std::function<bool(const v1::RunRecord &)> &write);

/// Stores a complete run and returns it, or throws and stores none.
v1::Run importRun(storage::Database &database, const std::function<bool(v1::RunRecord &)> &read);

} // namespace scevtrack::server
