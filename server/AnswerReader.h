// Reads stored answers.
#pragma once

#include "proto/answers/Answers.h"
#include "storage/Results.h"

#include <deque>

namespace scevtrack::server {

using SharedModule = std::shared_ptr<const answers::Module>;

/// Thread-safe. It keeps the last few huge modules, which each page of changes and each loop's view
/// would otherwise unpack again.
class AnswerReader {
public:
  explicit AnswerReader(storage::Database &database) : database(database) {}

  /// A result without answers has no functions.
  SharedModule read(const storage::StoredResult &result);

  storage::Database &database;

private:
  std::mutex mutex;
  /// By the answers' id, which is never reused.
  std::deque<std::pair<int64_t, SharedModule>> kept;
};

} // namespace scevtrack::server
