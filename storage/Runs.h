// The life of a run's record.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

#include <optional>

namespace scevtrack::storage {

/// Stores an INCOMPLETE run with a row for each module, and returns its id. Requires modules in
/// order of path. Throws if one has not been uploaded.
uint32_t createRun(Database &database, const v1::StartRunRequest &request,
                   const std::string &corpusDigest);

/// Gives a run its final state. Throws if that is COMPLETE and a module has no result.
void finishRun(Database &database, uint32_t runId, v1::Run::State state, const v1::Analyst &analyst,
               const std::optional<std::string> &error = std::nullopt);

std::optional<v1::Run> findRun(Database &database, uint32_t runId);

// These return the newest first.
std::vector<v1::Run> runsOfCommit(Database &database, const std::string &commit);
std::vector<v1::Run> runsBefore(Database &database, uint32_t runId, uint32_t limit);

/// Also deletes the modules, answers and paths that only this run used.
void deleteRun(Database &database, uint32_t runId);

} // namespace scevtrack::storage
