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
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  digest   BLOB NOT NULL UNIQUE,            -- SHA-256 of content
  size     INTEGER NOT NULL,
  uploaded INTEGER NOT NULL DEFAULT (unixepoch()),
  content  BLOB NOT NULL
) STRICT;
-- The rows of this table and the next are large, so that each costs a page to read.
CREATE INDEX module_heads ON modules (id, digest, size);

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
  bounded      INTEGER NOT NULL,
  value_count  INTEGER NOT NULL,
  recurrences  INTEGER NOT NULL,
  packed       BLOB NOT NULL                -- PackedModule, in a zstd frame
) STRICT;
CREATE INDEX answer_heads ON answers (id, functions, loops, exact, constant_max, symbolic_max,
                                      predicated, bounded, value_count, recurrences);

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
CREATE INDEX loop_reasons ON loops (answers_id, reason) WHERE reason NOT NULL;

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

-- What histories show. These rows can be worked out again from the others.
CREATE TABLE points (
  run_id  INTEGER NOT NULL,
  base_id INTEGER NOT NULL,                 -- 0 for the run's totals, otherwise its step from this run
  project TEXT NOT NULL,                    -- empty for the whole corpus
  point   BLOB NOT NULL,                    -- Point, without its runs
  PRIMARY KEY (run_id, base_id, project)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER forget_points AFTER DELETE ON runs BEGIN
  DELETE FROM points WHERE run_id = old.id OR base_id = old.id;
END;

-- The views are for people's own queries, and have the complete runs alone. Unlike the tables, they
-- keep their columns from one format to the next.
CREATE VIEW run_modules AS
  SELECT run_id, commit_name, branch, date, corpus, engine, path, status, results.error,
         functions, loops, exact, bounded, constant_max, symbolic_max, predicated, value_count,
         recurrences, nanoseconds / 1e9 AS seconds, nullif(instructions, 0) AS instructions
  FROM runs JOIN results ON run_id = runs.id JOIN paths ON paths.id = path_id
  LEFT JOIN answers ON answers.id = answers_id
  WHERE state = 'COMPLETE' AND status != 'SKIPPED';

CREATE VIEW run_totals AS
  SELECT run_id, commit_name, branch, date, corpus, engine, count(*) AS modules,
         sum(status != 'OK') AS failed_modules, sum(functions) AS functions, sum(loops) AS loops,
         sum(exact) AS exact, sum(bounded) AS bounded, sum(constant_max) AS constant_max,
         sum(symbolic_max) AS symbolic_max, sum(predicated) AS predicated,
         sum(value_count) AS value_count, sum(recurrences) AS recurrences, sum(seconds) AS seconds,
         sum(instructions) AS instructions
  FROM run_modules GROUP BY run_id;

CREATE VIEW run_loops AS
  SELECT run_id, commit_name, branch, date, corpus, engine, path, function, loops.id AS loop_id,
         header, depth, file, line, exact, exact_hash, constant_max, symbolic_max, trip_multiple,
         rule, reason, blame, shape, size
  FROM runs JOIN results ON run_id = runs.id JOIN paths ON paths.id = path_id
  JOIN loops USING (answers_id)
  WHERE state = 'COMPLETE';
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
