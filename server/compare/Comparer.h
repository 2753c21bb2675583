// Compares two complete runs.
//
// The first request for a pair judges every loop and keeps a small index of the changes. A page is
// printed from the index and from the answers of just its own modules.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

#include <list>

namespace scevtrack::server {

/// Thread-safe.
class Comparer {
public:
  explicit Comparer(storage::Database &database) : database(database) {}

  v1::Comparison compare(const v1::Run &base, const v1::Run &next,
                         const v1::CompareRequest &request);
  /// The totals and the default gate, without changes or the parts of the cost.
  v1::Comparison summarise(const v1::Run &base, const v1::Run &next);

private:
  class Index;

  std::shared_ptr<const Index> indexFor(const v1::Run &base, const v1::Run &next,
                                        unsigned projectDepth);

  storage::Database &database;
  std::mutex mutex;
  /// The latest first. Complete runs never change and their ids are never reused.
  std::list<std::shared_ptr<const Index>> recent;
};

} // namespace scevtrack::server
