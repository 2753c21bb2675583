// Compares two complete runs.
//
// The first request for a pair judges every loop and keeps a small index of the changes. A page is
// printed from the index and from the answers of just its own modules.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "server/compare/ModuleDiff.h"

#include <list>

namespace scevtrack::server {

class ChangeIndex;

/// Thread-safe.
class Comparer {
public:
  explicit Comparer(AnswerReader &reader) : reader(reader) {}

  v1::Comparison compare(const v1::Run &base, const v1::Run &next,
                         const v1::CompareRequest &request);
  /// The summary, the cost and the default gate: under "" for the corpus, and for each tracked
  /// project.
  std::map<std::string, v1::Step> summarise(const v1::Run &base, const v1::Run &next);

private:
  std::shared_ptr<const ChangeIndex> indexFor(const v1::Run &base, const v1::Run &next,
                                              unsigned projectDepth);

  AnswerReader &reader;
  std::mutex mutex;
  /// The latest first. Complete runs never change and their ids are never reused.
  std::list<std::shared_ptr<const ChangeIndex>> recent;
};

} // namespace scevtrack::server
