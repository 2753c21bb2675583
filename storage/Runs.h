// The life of a run's record.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

#include <optional>
#include <unordered_map>

namespace scevtrack::storage {

/// Stores an INCOMPLETE run with a row for each module, and returns its id. Requires modules in
/// order of path. Throws if one has not been uploaded.
uint32_t createRun(Database &database, const v1::StartRunRequest &request,
                   const std::string &corpusDigest);

/// Does nothing with an empty one.
void noteAnalyst(Database &database, uint32_t runId, const v1::Analyst &analyst);
/// Gives a run its state, durably. Throws if that is COMPLETE and a module has no result.
void finishRun(Database &database, uint32_t runId, v1::Run::State state, const v1::Analyst &analyst,
               const std::optional<std::string> &error = std::nullopt);

/// Marks two runs as timed by turns.
void recordRounds(Database &database, uint32_t runId, uint32_t partnerId, uint32_t rounds);

/// Each commit's parents, the first one first. Clients supply it, so it may have cycles.
using Ancestry = std::unordered_map<std::string, std::vector<std::string>>;
Ancestry loadAncestry(Database &database);

std::optional<v1::Run> findRun(Database &database, uint32_t runId);
/// With any engine, if `engine` is empty. This and `completeRuns` leave out checks.
std::optional<v1::Run> latestRun(Database &database, const std::string &engine);

// These return the newest first.
std::vector<v1::Run> runsOfCommit(Database &database, const std::string &commit);
/// Of the commits that start with `digits` and go on with another hexadecimal digit.
std::vector<v1::Run> runsOfAbbreviation(Database &database, const std::string &digits);
std::vector<v1::Run> completeRuns(Database &database);
/// The complete runs up to `run` that have its options.
std::vector<v1::Run> earlierRunsLike(Database &database, const v1::Run &run, uint32_t limit);
std::vector<v1::Run> runsBefore(Database &database, uint32_t runId, uint32_t limit);
std::vector<v1::Run> incompleteRuns(Database &database);

} // namespace scevtrack::storage
