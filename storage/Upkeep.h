// Backups, and removing what is no longer wanted.
#pragma once

#include "scevtrack/v1/operations.pb.h"
#include "storage/Database.h"

#include <fstream>
#include <span>

namespace scevtrack::storage {

/// Opens a consistent copy, which takes space beside the database until it is closed. Writers go on
/// meanwhile.
std::ifstream snapshot(Database &database);

/// As PruneRequest says, with a normalised date, but whether they are running or not. Oldest first.
std::vector<uint32_t> runsToPrune(Database &database, const v1::PruneRequest &request);

/// Also deletes the answers, paths and modules that no run then uses, but for recent uploads that
/// never had a run. Returns the number of modules.
uint32_t deleteRuns(Database &database, std::span<const uint32_t> runIds, bool dryRun = false);

/// Gives free pages back to the file system.
void shrink(Database &database);
uint64_t sizeOf(Database &database);

} // namespace scevtrack::storage
