#include "storage/Upkeep.h"

#include "proto/wire/Error.h"
#include "storage/Claim.h"
#include "storage/Query.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace scevtrack::storage {

std::ifstream snapshot(Database &database) {
  // No run has this id. With one name for all, what a killed backup leaves goes with the next.
  std::shared_ptr<Claim> claim = Claim::take(database, 0);
  if (!claim)
    throw Error(Error::FailedPrecondition, "another backup is being made");
  std::string copy = database.file().string() + "-backup";
  auto remove = [&] {
    unlink(copy.c_str());
    unlink((copy + "-journal").c_str());
  };
  remove();
  absl::Cleanup removeAfterwards = remove;
  close(open(copy.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR));
  database.withConnection([&](SQLite::Database &connection) {
    Query(connection, "VACUUM INTO ?").with(copy).execute();
  });
  // So that it can be put in the original's place as it is.
  SQLite::Database(copy, SQLite::OPEN_READWRITE).exec("PRAGMA journal_mode = WAL");
  return std::ifstream(copy, std::ios::binary);
}

std::vector<uint32_t> runsToPrune(Database &database, const v1::PruneRequest &request) {
  std::vector<uint32_t> ids;
  if (request.before().empty() && !request.has_keep())
    return ids;
  database.read([&](SQLite::Database &connection) {
    Query select(connection, R"sql(
      SELECT id FROM (
        SELECT id, date, total(state = 'COMPLETE') OVER (
          PARTITION BY engine, corpus, branch, options -> 'check' IS NULL ORDER BY date DESC, id DESC
          ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS newer
        FROM runs
      ) WHERE (?1 = '' OR date < ?1) AND newer >= ?2 ORDER BY id)sql");
    for (select.with(request.before(), request.keep()); select.step();)
      ids.push_back(select["id"].getUInt());
  });
  return ids;
}

uint32_t deleteRuns(Database &database, std::span<const uint32_t> runIds, bool dryRun) {
  std::string doomed = fmt::format("({})", fmt::join(runIds, ", "));
  auto unused = [&](const char *column) {
    return fmt::format(
        "id NOT IN (SELECT {0} FROM results WHERE {0} NOT NULL AND run_id NOT IN {1})", column,
        doomed);
  };
  std::string modules =
      fmt::format("FROM modules WHERE {} AND (uploaded < unixepoch() - 3600 OR id IN "
                  "(SELECT module_id FROM results WHERE run_id IN {}))",
                  unused("module_id"), doomed);
  uint32_t count = 0;
  if (dryRun) {
    database.read([&](SQLite::Database &connection) {
      count = connection.execAndGet("SELECT count(*) " + modules).getUInt();
    });
    return count;
  }
  database.writeDurably([&](SQLite::Database &connection) {
    count = connection.exec("DELETE " + modules);
    for (const std::string &rows :
         {"answers WHERE " + unused("answers_id"),
          std::string("loops WHERE answers_id NOT IN (SELECT id FROM answers)"),
          "paths WHERE " + unused("path_id"), "results WHERE run_id IN " + doomed,
          "runs WHERE id IN " + doomed})
      connection.exec("DELETE FROM " + rows);
  });
  return count;
}

void shrink(Database &database) {
  database.write(
      [](SQLite::Database &connection) { connection.exec("PRAGMA incremental_vacuum"); });
  database.withConnection(
      [](SQLite::Database &connection) { connection.exec("PRAGMA wal_checkpoint"); });
}

uint64_t sizeOf(Database &database) {
  int64_t bytes = 0;
  database.read([&](SQLite::Database &connection) {
    bytes = connection.execAndGet(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  });
  return bytes;
}

} // namespace scevtrack::storage
