#include "storage/Runs.h"

#include "proto/wire/Error.h"
#include "storage/Query.h"

#include <google/protobuf/util/json_util.h>

namespace scevtrack::storage {
namespace {

std::string toJson(v1::Options options) {
  options.clear_engine_build();
  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(options, &json, style).ok())
    throw Error(Error::InvalidArgument, "the options cannot be stored as JSON");
  return json;
}

v1::Run runFrom(const Query &row) {
  v1::Run run;
  run.set_id(row["id"].getUInt());
  v1::RunLabels &labels = *run.mutable_labels();
  labels.set_commit(row["commit_name"].getString());
  labels.set_parent(row["parent"].getString());
  labels.set_branch(row["branch"].getString());
  labels.set_date(row["date"].getString());
  labels.set_corpus(row["corpus"].getString());
  v1::Analyst &analyst = *run.mutable_analyst();
  analyst.set_engine_version(row["engine_version"].getString());
  analyst.set_engine_build(row["engine_build"].getString());
  analyst.set_host(row["host"].getString());
  analyst.set_hash_scheme(row["hash_scheme"].getUInt());
  analyst.set_query_set(row["query_set"].getUInt());
  run.set_corpus_digest(row["corpus_digest"].getString());
  run.set_modules(row["modules"].getUInt());
  run.set_modules_done(row["modules_done"].getUInt());
  run.set_rounds(row["rounds"].getUInt());
  if (!row["partner"].isNull())
    run.set_partner(row["partner"].getUInt());
  if (!row["error"].isNull())
    run.set_error(row["error"].getString());
  v1::Run::State state{};
  if (!v1::Run::State_Parse(row["state"].getString(), &state) ||
      !google::protobuf::util::JsonStringToMessage(row["options"].getString(),
                                                   run.mutable_options())
           .ok())
    throw Error(Error::DataLoss, "the record of run #{} is damaged", run.id());
  run.set_state(state);
  return run;
}

template <class... Parameters>
std::vector<v1::Run> selectRuns(Database &database, const std::string &clauses,
                                const Parameters &...parameters) {
  std::vector<v1::Run> runs;
  database.read([&](SQLite::Database &connection) {
    Query select(connection, "SELECT * FROM runs " + clauses);
    for (select.with(parameters...); select.step();)
      runs.push_back(runFrom(select));
  });
  return runs;
}

void insertResultRows(SQLite::Database &connection, uint32_t runId,
                      const v1::StartRunRequest &request) {
  Query findModule(connection, "SELECT id FROM modules WHERE digest = ?");
  Query findPath(connection, "SELECT id FROM paths WHERE path = ?");
  Query addPath(connection, "INSERT INTO paths (path) VALUES (?)");
  Query insert(
      connection,
      "INSERT INTO results (run_id, position, path_id, module_id, discovered, status, error)"
      "VALUES (?, ?, ?, ?, ?, ?, ?)");
  uint32_t position = 0;
  for (const v1::ModuleEntry &entry : request.modules()) {
    bool pending = entry.status() == v1::PENDING;
    std::optional<int64_t> moduleId = findModule.with(Blob{entry.digest()}).integer();
    if (pending && !moduleId)
      throw Error(Error::FailedPrecondition, "the content of {} has not been uploaded",
                  entry.path());
    std::optional<int64_t> pathId = findPath.with(entry.path()).integer();
    if (!pathId) {
      addPath.with(entry.path()).execute();
      pathId = connection.getLastInsertRowid();
    }
    insert
        .with(runId, position++, pathId, moduleId, entry.discovered(),
              v1::Status_Name(entry.status()), nullUnless(!pending, entry.error()))
        .execute();
  }
}

void insertAncestry(SQLite::Database &connection, const v1::StartRunRequest &request) {
  Query insert(connection, "INSERT INTO ancestry VALUES (?, ?, ?) "
                           "ON CONFLICT DO UPDATE SET parent = ?3 WHERE parent != ?3");
  for (const v1::Commit &commit : request.ancestry())
    for (int i = 0; i < commit.parents_size(); ++i)
      insert.with(commit.name(), i, commit.parents(i)).execute();
  if (const v1::RunLabels &labels = request.labels(); !labels.parent().empty())
    insert.with(labels.commit(), 0, labels.parent()).execute();
}

void updateAnalyst(SQLite::Database &connection, uint32_t runId, const v1::Analyst &analyst) {
  if (analyst.ByteSizeLong() > 0)
    Query(connection, "UPDATE runs SET engine_version = ?, engine_build = ?, host = ?, hash_scheme "
                      "= ?, query_set = ? WHERE id = ?")
        .with(analyst.engine_version(), analyst.engine_build(), analyst.host(),
              analyst.hash_scheme(), analyst.query_set(), runId)
        .execute();
}

} // namespace

uint32_t createRun(Database &database, const v1::StartRunRequest &request,
                   const std::string &corpusDigest) {
  auto settled = std::ranges::count_if(request.modules(), [](const v1::ModuleEntry &entry) {
    return entry.status() != v1::PENDING;
  });
  const v1::RunLabels &labels = request.labels();
  uint32_t runId = 0;
  database.write([&](SQLite::Database &connection) {
    Query(connection, "INSERT INTO runs (commit_name, parent, branch, date, corpus, corpus_digest, "
                      "engine, engine_build, options, modules, modules_done) VALUES (?, ?, ?, ?, "
                      "?, ?, ?, ?, ?, ?, ?)")
        .with(labels.commit(), labels.parent(), labels.branch(), labels.date(), labels.corpus(),
              corpusDigest, request.options().engine(), request.options().engine_build(),
              toJson(request.options()), request.modules_size(), settled)
        .execute();
    runId = static_cast<uint32_t>(connection.getLastInsertRowid());
    insertResultRows(connection, runId, request);
    insertAncestry(connection, request);
  });
  return runId;
}

void noteAnalyst(Database &database, uint32_t runId, const v1::Analyst &analyst) {
  database.write([&](SQLite::Database &connection) { updateAnalyst(connection, runId, analyst); });
}

void finishRun(Database &database, uint32_t runId, v1::Run::State state, const v1::Analyst &analyst,
               const std::optional<std::string> &error) {
  database.writeDurably([&](SQLite::Database &connection) {
    updateAnalyst(connection, runId, analyst);
    Query update(connection, "UPDATE runs SET state = ?2, error = ?3 "
                             "WHERE id = ?1 AND (?2 != 'COMPLETE' OR modules_done = modules)");
    if (update.with(runId, v1::Run::State_Name(state), error).execute() == 0)
      throw Error(Error::Internal, "run #{} lacks results, or has been deleted", runId);
  });
}

void recordRounds(Database &database, uint32_t runId, uint32_t partnerId, uint32_t rounds) {
  database.write([&](SQLite::Database &connection) {
    Query update(connection, "UPDATE runs SET partner = ?, rounds = ? WHERE id = ?");
    update.with(partnerId, rounds, runId).execute();
    update.with(runId, rounds, partnerId).execute();
  });
}

Ancestry loadAncestry(Database &database) {
  Ancestry ancestry;
  database.read([&](SQLite::Database &connection) {
    for (Query select(connection, "SELECT * FROM ancestry ORDER BY commit_name, position");
         select.step();)
      ancestry[select["commit_name"].getString()].push_back(select["parent"].getString());
  });
  return ancestry;
}

std::optional<v1::Run> findRun(Database &database, uint32_t runId) {
  std::vector<v1::Run> runs = selectRuns(database, "WHERE id = ?", runId);
  return runs.empty() ? std::nullopt : std::optional(runs.front());
}

std::optional<v1::Run> latestRun(Database &database, const std::string &engine) {
  std::vector<v1::Run> runs = selectRuns(
      database, "WHERE ? IN ('', engine) AND options -> 'check' IS NULL ORDER BY id DESC LIMIT 1",
      engine);
  return runs.empty() ? std::nullopt : std::optional(runs.front());
}

std::vector<v1::Run> runsOfCommit(Database &database, const std::string &commit) {
  return selectRuns(database, "WHERE commit_name = ? ORDER BY id DESC", commit);
}

std::vector<v1::Run> runsOfAbbreviation(Database &database, const std::string &digits) {
  // No hexadecimal digit sorts after 'g'.
  return selectRuns(database, "WHERE commit_name > ?1 AND commit_name < ?1 || 'g' ORDER BY id DESC",
                    digits);
}

std::vector<v1::Run> completeRuns(Database &database) {
  return selectRuns(database,
                    "WHERE state = 'COMPLETE' AND options -> 'check' IS NULL ORDER BY id DESC");
}

std::vector<v1::Run> earlierRunsLike(Database &database, const v1::Run &run, uint32_t limit) {
  return selectRuns(database,
                    "WHERE id <= ? AND state = 'COMPLETE' AND "
                    "json_remove(options, '$.jobs') = json_remove(?, '$.jobs') "
                    "ORDER BY id DESC LIMIT ?",
                    run.id(), toJson(run.options()), limit);
}

std::vector<v1::Run> runsBefore(Database &database, uint32_t runId, uint32_t limit) {
  return selectRuns(database, "WHERE id < ? ORDER BY id DESC LIMIT ?", runId, limit);
}

std::vector<v1::Run> incompleteRuns(Database &database) {
  return selectRuns(database, "WHERE state = 'INCOMPLETE' ORDER BY id DESC");
}

} // namespace scevtrack::storage
