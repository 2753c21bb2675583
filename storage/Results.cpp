#include "storage/Results.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Totals.h"
#include "storage/Query.h"

namespace scevtrack::storage {
namespace {

Spending spendingFrom(const Query &row) {
  return {static_cast<uint64_t>(row["nanoseconds"].getInt64()),
          static_cast<uint64_t>(row["instructions"].getInt64())};
}

/// The first parameter is the run.
std::string selectResults(const char *condition) {
  return fmt::format("SELECT results.*, path, functions, loops, exact, constant_max, symbolic_max, "
                     "predicated, bounded, value_count, recurrences FROM results "
                     "JOIN paths ON paths.id = path_id "
                     "LEFT JOIN answers INDEXED BY answer_heads ON answers.id = answers_id "
                     "WHERE run_id = ? AND {}",
                     condition);
}

StoredResult resultFrom(const Query &row) {
  StoredResult result;
  result.position = row["position"].getUInt();
  result.discovered = row["discovered"].getInt() != 0;
  result.moduleId = row["module_id"].getInt64();
  result.answersId = row["answers_id"].getInt64();
  v1::ModuleResult &module = result.module;
  module.set_path(row["path"].getString());
  v1::Status status{};
  if (!v1::Status_Parse(row["status"].getString(), &status) ||
      !result.costs.ParseFromString(row["function_costs"].getString()) ||
      (!row["findings"].isNull() &&
       !module.mutable_check()->ParseFromString(row["findings"].getString())))
    throw Error(Error::DataLoss, "the result of {} is damaged", module.path());
  module.set_status(status);
  if (!row["error"].isNull())
    module.set_error(row["error"].getString());
  setSpending(module, spendingFrom(row));
  result.packedPipeline = row["pipeline"].getString();

  v1::Totals &totals = result.totals;
  totals = totalsOf(module);
  totals.set_functions(row["functions"].getUInt());
  totals.set_loops(row["loops"].getUInt());
  totals.set_exact(row["exact"].getUInt());
  totals.set_constant_max(row["constant_max"].getUInt());
  totals.set_symbolic_max(row["symbolic_max"].getUInt());
  totals.set_predicated(row["predicated"].getUInt());
  totals.set_bounded(row["bounded"].getUInt());
  totals.set_values(row["value_count"].getUInt());
  totals.set_recurrences(row["recurrences"].getUInt());
  return result;
}

} // namespace

v1::PipelineResult StoredResult::pipeline() const {
  v1::PipelineResult result;
  if (!packedPipeline.empty() && !result.ParseFromString(decompress(packedPipeline)))
    throw Error(Error::DataLoss, "the result of {} is damaged", module.path());
  return result;
}

std::unordered_map<int64_t, uint64_t> instructionsByModule(Database &database, uint32_t runId) {
  std::unordered_map<int64_t, uint64_t> counts;
  database.read([&](SQLite::Database &connection) {
    Query select(
        connection,
        "SELECT module_id, instructions FROM results WHERE run_id = ? AND instructions > 0");
    for (select.with(runId); select.step();)
      counts[select["module_id"].getInt64()] = select["instructions"].getInt64();
  });
  return counts;
}

std::vector<LoopPlace> findLoops(Database &database, uint32_t runId, const LoopFilter &filter,
                                 uint32_t limit) {
  std::vector<LoopPlace> places;
  database.read([&](SQLite::Database &connection) {
    Query select(connection,
                 "SELECT path, loops.position FROM results JOIN paths ON paths.id = path_id "
                 "JOIN loops USING (answers_id) WHERE run_id = ?1 "
                 "AND substr(path, 1, length(?2)) = ?2 AND ?3 IN ('', function) "
                 "AND (?4 IN ('', loops.id, header, '%' || header, CAST(line AS TEXT)) "
                 "OR substr('/' || file || ':' || line, -length(?4) - 1) = '/' || ?4 "
                 "OR file || ':' || line = ?4) "
                 "ORDER BY results.position, loops.position LIMIT ?5");
    for (select.with(runId, filter.pathPrefix, filter.function, filter.loop, limit); select.step();)
      places.push_back({select["path"].getString(), select["position"].getUInt()});
  });
  return places;
}

std::optional<StoredResult> findResult(Database &database, uint32_t runId,
                                       const std::string &path) {
  std::optional<StoredResult> result;
  forEachResultAt(database, std::span(&runId, 1), path,
                  [&](size_t, std::optional<StoredResult> &found) {
                    result = std::move(found);
                    return false;
                  });
  return result;
}

void forEachResultAt(Database &database, std::span<const uint32_t> runIds, const std::string &path,
                     const std::function<bool(size_t, std::optional<StoredResult> &)> &visit) {
  database.read([&](SQLite::Database &connection) {
    // Searching reads all of a run's rows, but from run to run a module rarely changes its
    // position.
    Query peek(connection, selectResults("position = ? AND path = ?"));
    Query search(connection, selectResults("path_id = (SELECT id FROM paths WHERE path = ?)"));
    uint32_t position = 0;
    for (size_t i = 0; i < runIds.size(); ++i) {
      std::optional<StoredResult> result;
      if (peek.with(runIds[i], position, path).step())
        result = resultFrom(peek);
      else if (search.with(runIds[i], path).step())
        result = resultFrom(search);
      position = result ? result->position : position;
      if (!visit(i, result))
        break;
    }
  });
}

void forEachResult(Database &database, uint32_t runId, uint32_t firstPosition,
                   const std::function<bool(StoredResult &)> &visit) {
  database.read([&](SQLite::Database &connection) {
    Query select(connection, selectResults("position >= ? ORDER BY position"));
    for (select.with(runId, firstPosition); select.step();)
      if (StoredResult result = resultFrom(select); !visit(result))
        break;
  });
}

std::string packedAnswers(Database &database, int64_t answersId) {
  std::string packed;
  database.read([&](SQLite::Database &connection) {
    Query find(connection, "SELECT packed FROM answers WHERE id = ?");
    if (!find.with(answersId).step())
      throw Error(Error::NotFound, "the run has been deleted");
    packed = find["packed"].getString();
  });
  return packed;
}

v1::Rivals::Rival countAgreement(Database &database, uint32_t ownId, uint32_t rivalId) {
  v1::Rivals::Rival rival;
  database.read([&](SQLite::Database &connection) {
    // Materialised, one side gets an index on its paths. Without that the join is quadratic.
    Query select(connection, R"sql(
      WITH theirs AS MATERIALIZED (SELECT path_id, answers_id FROM results WHERE run_id = ?2)
      SELECT count(*) AS loops, count(own.exact) AS own, count(rival.exact) AS rival,
             sum(own.exact NOT NULL AND rival.exact NOT NULL) AS both
      FROM results CROSS JOIN theirs USING (path_id)
      CROSS JOIN loops own ON own.answers_id = results.answers_id
      CROSS JOIN loops rival ON rival.answers_id = theirs.answers_id AND rival.position = own.position
      WHERE run_id = ?1 AND rival.id = own.id AND rival.function = own.function)sql");
    select.with(ownId, rivalId).step();
    rival.set_exact_in_both(select["both"].getUInt());
    rival.set_exact_only_in_own(select["own"].getUInt() - rival.exact_in_both());
    rival.set_exact_only_in_rival(select["rival"].getUInt() - rival.exact_in_both());
    rival.set_exact_in_neither(select["loops"].getUInt() - select["own"].getUInt() -
                               rival.exact_only_in_rival());
  });
  return rival;
}

std::optional<uint32_t> latestCheckLike(Database &database, uint32_t runId) {
  std::optional<uint32_t> found;
  database.read([&](SQLite::Database &connection) {
    found = Query(connection, R"sql(
      SELECT b.id FROM runs a JOIN runs b USING (corpus_digest, engine, engine_version, engine_build)
      WHERE a.id = ? AND b.state = 'COMPLETE' AND instr(b.options, '"check":')
        AND b.options -> 'check' NOT NULL AND b.options -> 'passes' IS a.options -> 'passes'
        AND b.options -> 'llvm_options' IS a.options -> 'llvm_options'
      ORDER BY b.id = a.id DESC, b.id DESC LIMIT 1)sql")
                .with(runId)
                .integer();
  });
  return found;
}

std::vector<std::string> moduleDigests(Database &database, uint32_t runId) {
  std::vector<std::string> digests;
  database.read([&](SQLite::Database &connection) {
    Query select(connection, "SELECT digest FROM results LEFT JOIN modules INDEXED BY module_heads "
                             "ON modules.id = module_id "
                             "WHERE run_id = ? ORDER BY position");
    for (select.with(runId); select.step();)
      digests.push_back(select["digest"].getString());
  });
  return digests;
}

std::vector<v1::Report::Reason> countReasons(Database &database, uint32_t runId) {
  std::vector<v1::Report::Reason> reasons;
  database.read([&](SQLite::Database &connection) {
    Query select(connection, "SELECT reason, count(*) AS loops FROM results "
                             "JOIN loops USING (answers_id) WHERE run_id = ? AND reason NOT NULL "
                             "GROUP BY reason ORDER BY loops DESC, reason");
    for (select.with(runId); select.step();) {
      reasons.emplace_back().set_reason(select["reason"].getString());
      reasons.back().set_loops(select["loops"].getUInt());
    }
  });
  return reasons;
}

std::vector<v1::Report::Cluster> findClusters(Database &database, uint32_t runId,
                                              uint32_t forEachReason) {
  std::vector<v1::Report::Cluster> clusters;
  database.read([&](SQLite::Database &connection) {
    // Beside min(), SQLite takes the other columns from the row that has the minimum.
    Query select(connection, R"sql(
      WITH clusters AS (
        SELECT reason, shape, count(*) AS loops, min(size) AS size, path_id, function, loops.id,
               header, file, line, blame
        FROM results JOIN loops USING (answers_id)
        WHERE run_id = ? AND reason NOT NULL GROUP BY reason, shape
      ), ranked AS (
        SELECT *, sum(loops) OVER (PARTITION BY reason) AS total,
               row_number() OVER (PARTITION BY reason ORDER BY loops DESC, shape) AS rank
        FROM clusters
      )
      SELECT ranked.*, path FROM ranked JOIN paths ON paths.id = path_id
      WHERE rank <= ? ORDER BY total DESC, reason, rank)sql");
    for (select.with(runId, forEachReason); select.step();) {
      v1::Report::Cluster &cluster = clusters.emplace_back();
      cluster.set_reason(select["reason"].getString());
      cluster.set_shape(select["shape"].getString());
      cluster.set_loops(select["loops"].getUInt());
      cluster.set_path(select["path"].getString());
      cluster.set_function(select["function"].getString());
      v1::LoopResult &example = *cluster.mutable_example();
      example.set_id(select["id"].getString());
      example.set_header(select["header"].getString());
      example.set_size(select["size"].getUInt());
      example.set_blame(select["blame"].getString());
      if (!select["file"].isNull())
        example.set_file(select["file"].getString());
      if (!select["line"].isNull())
        example.set_line(select["line"].getUInt());
    }
  });
  return clusters;
}

} // namespace scevtrack::storage
