// Each run's totals, and its step from another run, kept so that a history reads two rows a commit.
// They can always be worked out again, and they go when either run is deleted.
#pragma once

#include "scevtrack/v1/history.pb.h"
#include "storage/Database.h"

#include <map>
#include <optional>
#include <span>

namespace scevtrack::storage {

struct PointKey {
  uint32_t run;
  /// 0 for the run's totals.
  uint32_t base = 0;

  auto operator<=>(const PointKey &) const = default;
};

/// By project, with "" for the whole corpus.
using Points = std::map<std::string, v1::Point>;

/// Does nothing if either run has been deleted.
void storePoints(Database &database, PointKey key, const Points &points);

/// For each key, none if nothing is stored, and an empty point if it lacks only that project.
std::vector<std::optional<v1::Point>> loadPoints(Database &database, std::span<const PointKey> keys,
                                                 const std::string &project);

std::vector<std::string> storedProjects(Database &database, uint32_t runId, uint32_t limit);

/// Differs once a run has been added, completed or deleted.
std::string revisionOfRuns(Database &database);

} // namespace scevtrack::storage
