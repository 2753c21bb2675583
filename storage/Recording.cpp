#include "storage/Recording.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Totals.h"
#include "storage/Query.h"

#include <oneapi/tbb/parallel_for_each.h>

namespace scevtrack::storage {
namespace {

constexpr const char *findAnswers = "SELECT id FROM answers WHERE digest = ?";

/// The columns of `results` that say what a module cost.
struct CostColumns {
  explicit CostColumns(const v1::TaskResult &result) {
    if (result.status() != v1::OK)
      return;
    Spending spending = spendingOf(result.costs(), result.pipeline());
    nanoseconds = spending.nanoseconds;
    instructions = spending.instructions;
    functions = result.costs().SerializeAsString();
    if (result.has_pipeline())
      pipeline = compress(result.pipeline().SerializeAsString());
  }

  std::optional<uint64_t> nanoseconds;
  std::optional<uint64_t> instructions;
  std::optional<std::string> functions;
  std::optional<std::string> pipeline;
};

std::optional<Blob> blobOf(const std::optional<std::string> &bytes) {
  return bytes ? std::optional(Blob{*bytes}) : std::nullopt;
}

/// A result, with what can be worked out before the database is locked.
struct Arrival {
  const v1::TaskResult &result;
  std::string digest = sha256(result.answers());
  CostColumns costs{result};
  std::optional<v1::ModuleResult> loops = {};
};

std::vector<Arrival> prepare(Database &database, std::span<const v1::TaskResult> results,
                             const Indexer &index) {
  std::vector<Arrival> arrivals;
  std::vector<Arrival *> fresh;
  arrivals.reserve(results.size());
  database.read([&](SQLite::Database &connection) {
    Query find(connection, findAnswers);
    for (const v1::TaskResult &result : results) {
      Arrival &arrival = arrivals.emplace_back(Arrival{result});
      if (result.status() == v1::OK && !find.with(Blob{arrival.digest}).step())
        fresh.push_back(&arrival);
    }
  });
  tbb::parallel_for_each(fresh, [&](Arrival *arrival) { arrival->loops = index(arrival->result); });
  return arrivals;
}

class AnswerWriter {
public:
  explicit AnswerWriter(SQLite::Database &connection)
      : connection(connection), find(connection, findAnswers),
        insertAnswers(connection,
                      "INSERT INTO answers (digest, functions, loops, exact, constant_max, "
                      "symbolic_max, predicated, bounded, value_count, recurrences, packed) "
                      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
        insertLoop(connection,
                   "INSERT INTO loops VALUES "
                   "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)") {}

  /// Returns the id of the row with these answers, which it adds if there is none.
  int64_t store(Arrival &arrival, const Indexer &index) {
    auto &[result, digest, costs, loops] = arrival;
    if (std::optional<int64_t> id = find.with(Blob{digest}).integer())
      return *id;

    // Answers that were there a moment ago may have been pruned.
    v1::ModuleResult module = loops ? std::move(*loops) : index(result);
    v1::Totals totals = totalsOf(module);
    insertAnswers
        .with(Blob{digest}, totals.functions(), totals.loops(), totals.exact(),
              totals.constant_max(), totals.symbolic_max(), totals.predicated(), totals.bounded(),
              totals.values(), totals.recurrences(), Blob{result.answers()})
        .execute();
    int64_t id = connection.getLastInsertRowid();
    uint32_t position = 0;
    for (const v1::FunctionResult &function : module.functions())
      for (const v1::LoopResult &loop : function.loops())
        storeLoop(id, position++, function.name(), loop);
    return id;
  }

private:
  void storeLoop(int64_t answersId, uint32_t position, const std::string &function,
                 const v1::LoopResult &loop) {
    auto text = [](const std::string &field) { return nullUnless(!field.empty(), field); };
    insertLoop
        .with(answersId, position, function, loop.id(), loop.header(), loop.depth(),
              text(loop.file()), nullUnless(loop.has_line(), loop.line()), text(loop.exact()),
              text(loop.exact_hash()), text(loop.constant_max()), text(loop.symbolic_max()),
              text(loop.symbolic_max_hash()), loop.trip_multiple(), text(loop.predicated().hash()),
              text(loop.rule()), text(loop.reason()), text(loop.blame()), text(loop.shape()),
              nullUnless(loop.has_size(), loop.size()), loop.expressions_digest(),
              loop.flags_digest(), loop.ranges_digest())
        .execute();
  }

  SQLite::Database &connection;
  Query find;
  Query insertAnswers;
  Query insertLoop;
};

} // namespace

void recordResults(Database &database, uint32_t runId, std::span<const v1::TaskResult> results,
                   const Indexer &index) {
  std::vector<Arrival> arrivals = prepare(database, results, index);
  database.write([&](SQLite::Database &connection) {
    if (!Query(connection, "SELECT id FROM runs WHERE id = ?").with(runId).step())
      throw Error(Error::NotFound, "run #{} has been deleted", runId);
    AnswerWriter answers(connection);
    Query update(connection,
                 "UPDATE results SET nanoseconds = ?, instructions = ?, function_costs = ?, "
                 "pipeline = ?, status = ?, error = ?, answers_id = ?, findings = ? "
                 "WHERE run_id = ? AND position = ? AND status = 'PENDING'");
    int recorded = 0;
    for (Arrival &arrival : arrivals) {
      const v1::TaskResult &result = arrival.result;
      bool ok = result.status() == v1::OK;
      std::optional<int64_t> answersId;
      if (ok)
        answersId = answers.store(arrival, index);
      std::string findings = result.check().SerializeAsString();
      const CostColumns &costs = arrival.costs;
      recorded += update
                      .with(costs.nanoseconds, costs.instructions, blobOf(costs.functions),
                            blobOf(costs.pipeline), v1::Status_Name(result.status()),
                            nullUnless(!ok, result.error()), answersId,
                            nullUnless(result.has_check(), Blob{findings}), runId, result.id())
                      .execute();
    }
    Query(connection, "UPDATE runs SET modules_done = modules_done + ? WHERE id = ?")
        .with(recorded, runId)
        .execute();
  });
}

void replaceCosts(Database &database, uint32_t runId, std::span<const v1::TaskResult> results) {
  database.write([&](SQLite::Database &connection) {
    Query update(connection, "UPDATE results SET nanoseconds = ?, instructions = ?, "
                             "function_costs = ?, pipeline = ? WHERE run_id = ? AND position = ?");
    for (const v1::TaskResult &result : results) {
      CostColumns costs(result);
      update
          .with(costs.nanoseconds, costs.instructions, blobOf(costs.functions),
                blobOf(costs.pipeline), runId, result.id())
          .execute();
    }
  });
}

} // namespace scevtrack::storage
