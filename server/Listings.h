// The GetListings call. The server knows no LLVM, so a worker prints the IR.
#pragma once

#include "scevtrack/v1/details.pb.h"
#include "server/dispatch/Dispatcher.h"
#include "storage/Database.h"

namespace scevtrack::server {

v1::Listings listLoops(storage::Database &database, Dispatcher &dispatcher, unsigned serverJobs,
                       const v1::Run &run, const v1::ListingRequest &request);

} // namespace scevtrack::server
