#include "storage/Schema.h"

#include "proto/wire/Error.h"

#include <array>

namespace scevtrack::storage {
namespace {

/// "SCEV", in the file's header.
constexpr int applicationId = 0x53434556;

constexpr const char *format1 = R"sql(
CREATE TABLE runs (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  commit_name    TEXT NOT NULL,
  parent         TEXT NOT NULL,
  branch         TEXT NOT NULL,
  date           TEXT NOT NULL,             -- RFC 3339, UTC
  corpus         TEXT NOT NULL,
  corpus_digest  TEXT NOT NULL,
  engine         TEXT NOT NULL,
  options        TEXT NOT NULL,             -- Options, as JSON
  engine_version TEXT NOT NULL DEFAULT '',
  engine_build   TEXT NOT NULL DEFAULT '',
  host           TEXT NOT NULL DEFAULT '',
  hash_scheme    INTEGER NOT NULL DEFAULT 0,
  query_set      INTEGER NOT NULL DEFAULT 0,
  state          TEXT NOT NULL DEFAULT 'INCOMPLETE',
  error          TEXT,
  modules        INTEGER NOT NULL,
  modules_done   INTEGER NOT NULL DEFAULT 0,
  partner        INTEGER,                   -- the run that this one was timed with
  rounds         INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_commit ON runs (commit_name);

-- The commit graph, as far as runs have told it. Most of these commits have no run.
CREATE TABLE ancestry (
  commit_name TEXT NOT NULL,
  position    INTEGER NOT NULL,             -- 0 for the first parent
  parent      TEXT NOT NULL,
  PRIMARY KEY (commit_name, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE paths (
  id   INTEGER PRIMARY KEY,
  path TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE modules (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  digest  BLOB NOT NULL UNIQUE,             -- SHA-256 of content
  size    INTEGER NOT NULL,
  content BLOB NOT NULL
) STRICT;

-- All that an engine said about one module. Runs that agree share a row.
CREATE TABLE answers (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  digest       BLOB NOT NULL UNIQUE,        -- SHA-256 of packed
  functions    INTEGER NOT NULL,
  loops        INTEGER NOT NULL,
  exact        INTEGER NOT NULL,
  constant_max INTEGER NOT NULL,
  symbolic_max INTEGER NOT NULL,
  predicated   INTEGER NOT NULL,
  value_count  INTEGER NOT NULL,
  recurrences  INTEGER NOT NULL,
  packed       BLOB NOT NULL                -- PackedModule, in a zstd frame
) STRICT;

-- The loops in answers.packed, for queries. The columns are fields of LoopResult.
CREATE TABLE loops (
  answers_id         INTEGER NOT NULL REFERENCES answers,
  position           INTEGER NOT NULL,
  function           TEXT NOT NULL,
  id                 TEXT NOT NULL,
  header             TEXT NOT NULL,
  depth              INTEGER NOT NULL,
  file               TEXT,
  line               INTEGER,
  exact              TEXT,
  exact_hash         TEXT,
  constant_max       TEXT,
  symbolic_max       TEXT,
  symbolic_max_hash  TEXT,
  trip_multiple      INTEGER NOT NULL,
  predicated_hash    TEXT,
  rule               TEXT,
  reason             TEXT,
  blame              TEXT,
  shape              TEXT,
  size               INTEGER,
  expressions_digest TEXT NOT NULL,
  flags_digest       TEXT NOT NULL,
  ranges_digest      TEXT NOT NULL,
  PRIMARY KEY (answers_id, position)
) STRICT, WITHOUT ROWID;

-- One row for each module of each run, from the moment that the run starts.
CREATE TABLE results (
  run_id         INTEGER NOT NULL REFERENCES runs,
  position       INTEGER NOT NULL,          -- rank by path
  path_id        INTEGER NOT NULL REFERENCES paths,
  module_id      INTEGER REFERENCES modules,
  discovered     INTEGER NOT NULL,
  status         TEXT NOT NULL,
  error          TEXT,
  answers_id     INTEGER REFERENCES answers,
  nanoseconds    INTEGER,
  instructions   INTEGER,                   -- 0 unless the run's meter counts them
  function_costs BLOB,                      -- PackedCosts
  pipeline       BLOB,                      -- PipelineResult, in a zstd frame
  findings       BLOB,                      -- CheckResult
  PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;
)sql";

} // namespace

Migrations migrations() {
  static constexpr std::array steps{format1};
  return steps;
}

size_t formatOf(SQLite::Database &connection, Migrations known) {
  if (connection.execAndGet("SELECT count(*) FROM sqlite_schema").getInt() == 0)
    return 0;
  if (connection.execAndGet("PRAGMA application_id").getInt() != applicationId)
    throw Error(Error::InvalidArgument, "{} is some other program's database",
                connection.getFilename());
  size_t format = connection.execAndGet("PRAGMA user_version").getUInt();
  if (format > known.size())
    throw Error(Error::FailedPrecondition,
                "{} has format {}, from a newer scevtrack; this one reads up to format {}",
                connection.getFilename(), format, known.size());
  return format;
}

void migrate(SQLite::Database &connection, Migrations steps) {
  for (const char *step : steps.subspan(formatOf(connection, steps)))
    connection.exec(step);
  connection.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", applicationId,
                              steps.size()));
}

} // namespace scevtrack::storage
