// An SQLite file in WAL mode, shared by threads and by processes.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace scevtrack::storage {

/// Thread-safe. Readers never wait for the writer.
class Database {
public:
  using Work = std::function<void(SQLite::Database &)>;

  /// Creates or migrates the file. Throws, and leaves it untouched, if it belongs to another
  /// program or a newer release.
  explicit Database(const std::filesystem::path &file);

  /// Runs `work` on one snapshot.
  void read(const Work &work);
  /// Runs `work` as one transaction, which survives a crash of the process once this returns.
  void write(const Work &work);
  /// As `write`, and it and all earlier writes survive a power cut too.
  void writeDurably(const Work &work);
  /// Moves the log into the file, as far as nothing is in the way. For a thread with time to spare.
  void checkpoint();
  /// For statements that cannot be in a transaction.
  void withConnection(const Work &work);

  /// How long this process has spent in writing transactions, of which there is one at a time.
  std::chrono::nanoseconds timeWriting() const { return std::chrono::nanoseconds(writing); }
  /// Absolute, and without symbolic links.
  const std::filesystem::path &file() const { return path; }

private:
  void asWriter(const Work &work);

  std::filesystem::path path;
  /// Writers of this process queue here rather than poll SQLite's lock.
  std::mutex writer;
  std::atomic<int64_t> writing = 0;
  std::mutex poolMutex;
  std::vector<std::unique_ptr<SQLite::Database>> idle;
};

} // namespace scevtrack::storage
