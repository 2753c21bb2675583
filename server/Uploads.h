// Checks and stores the modules that a client sends.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

namespace scevtrack::server {

/// `read` gives the next upload, or false at the end. What came before a bad one may be stored.
v1::UploadSummary receiveModules(storage::Database &database,
                                 const std::function<bool(v1::Upload &)> &read);

} // namespace scevtrack::server
