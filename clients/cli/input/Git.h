// What git knows about commits.
#pragma once

#include "scevtrack/v1/api.pb.h"

#include <filesystem>
#include <optional>

namespace scevtrack::cli {

/// Fills in the ancestry, and each label that is empty. The commit is the revision that the labels
/// name, or else HEAD. Uncommitted changes to HEAD make a commit of their own, "HASH-dirty".
void describeCommit(const std::string &repository, v1::StartRunRequest &request);

// These give none where git has no answer, or is not installed.
std::optional<std::string> resolveRevision(const std::string &repository,
                                           const std::string &revision);
std::optional<std::filesystem::path> workTreeOf(const std::filesystem::path &folder);

} // namespace scevtrack::cli
