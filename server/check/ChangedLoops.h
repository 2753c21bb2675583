// Holds against execution what a new run claims and its base did not.
#pragma once

#include "server/compare/Comparer.h"
#include "server/dispatch/Dispatcher.h"

namespace scevtrack::server {

/// Throws if the new run's engine is no longer the one that made it, or once `isCancelled`.
v1::CheckReport checkChangedLoops(storage::Database &database, Comparer &comparer,
                                  Dispatcher &dispatcher, const v1::Run &base, const v1::Run &next,
                                  unsigned serverJobs, const std::function<bool()> &isCancelled);

} // namespace scevtrack::server
