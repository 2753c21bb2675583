// Stores what workers report.
#pragma once

#include "scevtrack/v1/worker.pb.h"
#include "storage/Database.h"

#include <span>

namespace scevtrack::storage {

/// Gives the loops in packed answers. Called only for answers that are new to the database, on
/// several threads.
using Indexer = std::function<v1::ModuleResult(const v1::TaskResult &)>;

/// Stores all the results or none. A result's id is its module's position; a second result for a
/// module is ignored.
void recordResults(Database &database, uint32_t runId, std::span<const v1::TaskResult> results,
                   const Indexer &index);

/// Replaces what these modules cost, and nothing else.
void replaceCosts(Database &database, uint32_t runId, std::span<const v1::TaskResult> results);

} // namespace scevtrack::storage
