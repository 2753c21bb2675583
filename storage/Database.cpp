#include "storage/Database.h"

#include "proto/wire/Error.h"
#include "storage/Schema.h"

#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

#include <thread>

namespace scevtrack::storage {
namespace {

constexpr int busyTimeoutMilliseconds = 120'000;
constexpr size_t mostIdleConnections = 16;

void transact(SQLite::Database &connection, SQLite::TransactionBehavior behavior,
              const Database::Work &work) {
  SQLite::Transaction transaction(connection, behavior);
  work(connection);
  transaction.commit();
}

/// Switching the journal mode does not wait for a lock, so two processes that create a database at
/// the same moment have to take turns by themselves.
void switchToWal(SQLite::Database &connection) {
  for (int waited = 0; waited < busyTimeoutMilliseconds; ++waited) {
    if (connection.tryExec("PRAGMA journal_mode = WAL") != SQLITE_BUSY)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

} // namespace

// An absolute path cannot be taken for ":memory:" or a URI.
Database::Database(const std::filesystem::path &file) : path(weakly_canonical(absolute(file))) {
  withConnection([&](SQLite::Database &connection) {
    bool current = false;
    transact(connection, SQLite::TransactionBehavior::DEFERRED,
             [&](SQLite::Database &) { current = formatOf(connection) == migrations().size(); });
    if (current)
      return;
    // Large pages make fewer system calls of an upload, and pruning is to shrink the file. Both can
    // be set only before there is a table.
    connection.tryExec("PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL");
    switchToWal(connection);
    transact(connection, SQLite::TransactionBehavior::IMMEDIATE,
             [](SQLite::Database &locked) { migrate(locked, migrations()); });
  });
}

void Database::read(const Work &work) {
  withConnection([&](SQLite::Database &connection) {
    transact(connection, SQLite::TransactionBehavior::DEFERRED, work);
  });
}

void Database::asWriter(const Work &work) {
  std::scoped_lock lock(writer);
  auto start = std::chrono::steady_clock::now();
  withConnection(work);
  writing += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

void Database::write(const Work &work) {
  asWriter([&](SQLite::Database &connection) {
    transact(connection, SQLite::TransactionBehavior::IMMEDIATE, work);
  });
}

void Database::writeDurably(const Work &work) {
  asWriter([&](SQLite::Database &connection) {
    connection.exec("PRAGMA synchronous = FULL");
    transact(connection, SQLite::TransactionBehavior::IMMEDIATE, work);
    connection.exec("PRAGMA synchronous = NORMAL");
  });
}

void Database::checkpoint() {
  withConnection(
      [](SQLite::Database &connection) { connection.tryExec("PRAGMA wal_checkpoint(PASSIVE)"); });
}

void Database::withConnection(const Work &work) {
  std::unique_ptr<SQLite::Database> connection;
  if (std::scoped_lock lock(poolMutex); !idle.empty()) {
    connection = std::move(idle.back());
    idle.pop_back();
  }
  try {
    if (!connection) {
      connection = std::make_unique<SQLite::Database>(
          path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX,
          busyTimeoutMilliseconds);
      // The log may grow to 128 MiB, so that an upload need not wait for the disk. Without a limit,
      // its file would keep the size of the largest upload for ever.
      connection->exec("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8192; "
                       "PRAGMA journal_size_limit = 67108864");
    }
    work(*connection);
  } catch (const SQLite::Exception &error) {
    int code = error.getErrorCode();
    bool wrongFile = code == SQLITE_NOTADB || code == SQLITE_CANTOPEN || code == SQLITE_READONLY;
    throw Error(wrongFile ? Error::InvalidArgument : Error::Internal, "database {}: {}",
                path.string(), error.what());
  }
  std::scoped_lock lock(poolMutex);
  if (idle.size() < mostIdleConnections)
    idle.push_back(std::move(connection));
}

} // namespace scevtrack::storage
