// Reads the answers of a module in two runs.
#pragma once

#include "server/compare/ModuleDiff.h"

namespace scevtrack::server {

/// Thread-safe. It keeps the last huge module, which each page of its changes would otherwise read
/// again.
class DiffReader {
public:
  explicit DiffReader(storage::Database &database) : database(database) {}

  std::shared_ptr<const ModuleDiff> read(const ModulePair &pair, bool sameIr);

  storage::Database &database;

private:
  std::mutex mutex;
  /// The ids of both sides' answers, and `sameIr`.
  std::tuple<int64_t, int64_t, bool> keptKey;
  std::shared_ptr<const ModuleDiff> kept;
};

} // namespace scevtrack::server
