#include "storage/Points.h"

#include "storage/Query.h"

namespace scevtrack::storage {

void storePoints(Database &database, PointKey key, const Points &points) {
  database.write([&](SQLite::Database &connection) {
    if (Query(connection, "SELECT count(*) FROM runs WHERE id IN (?, ?)")
            .with(key.run, key.base)
            .integer() != (key.base == 0 ? 1 : 2))
      return;
    Query insert(connection, "INSERT OR REPLACE INTO points VALUES (?, ?, ?, ?)");
    for (const auto &[project, point] : points)
      insert.with(key.run, key.base, project, Blob{point.SerializeAsString()}).execute();
  });
}

std::vector<std::optional<v1::Point>> loadPoints(Database &database, std::span<const PointKey> keys,
                                                 const std::string &project) {
  std::vector<std::optional<v1::Point>> points;
  database.read([&](SQLite::Database &connection) {
    Query find(connection,
               "SELECT point FROM points WHERE run_id = ? AND base_id = ? AND project = ?");
    for (auto [run, base] : keys) {
      std::optional<v1::Point> &point = points.emplace_back();
      if (find.with(run, base, project).step()) {
        if (!point.emplace().ParseFromString(find["point"].getString()))
          point.reset();
      } else if (find.with(run, base, std::string()).step()) {
        point.emplace();
      }
    }
  });
  return points;
}

std::vector<std::string> storedProjects(Database &database, uint32_t runId, uint32_t limit) {
  std::vector<std::string> projects;
  database.read([&](SQLite::Database &connection) {
    Query select(connection,
                 "SELECT project FROM points WHERE run_id = ? AND base_id = 0 AND project > '' "
                 "ORDER BY project LIMIT ?");
    for (select.with(runId, limit); select.step();)
      projects.push_back(select["project"].getString());
  });
  return projects;
}

std::string revisionOfRuns(Database &database) {
  std::string revision;
  database.read([&](SQLite::Database &connection) {
    revision =
        connection
            .execAndGet("SELECT format('%d %d %d', count(*), sum(id), (SELECT max(id) FROM runs)) "
                        "FROM runs WHERE state = 'COMPLETE'")
            .getString();
  });
  return revision;
}

} // namespace scevtrack::storage
