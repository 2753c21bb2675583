// Runs over time: baselines, the figures of each commit, and the GetHistory call.
#pragma once

#include "server/compare/Comparer.h"
#include "server/history/Catalog.h"
#include "storage/Points.h"

namespace scevtrack::server {

/// Thread-safe.
class Historian {
public:
  Historian(AnswerReader &reader, Comparer &comparer) : reader(reader), comparer(comparer) {}

  /// `tip` is the run that the request names, if it names one.
  v1::History history(const v1::HistoryRequest &request, const std::optional<v1::Run> &tip);

  /// The default base of a comparison. Throws if there is none.
  v1::Run baselineOf(const v1::Run &run);
  v1::Totals totalsOf(const v1::Run &run);
  /// Follows what other processes do to the database, too.
  std::shared_ptr<const Catalog> catalog();

  /// Works out a new run's point ahead of the first request for it. Never fails.
  void record(const v1::Run &run);

private:
  std::vector<v1::Point> pointsOf(std::span<const Lineage::Link> links, const std::string &project);
  /// The totals of `run`, or its step from `base` if that is not null.
  storage::Points workOut(const v1::Run &run, const v1::Run *base);

  AnswerReader &reader;
  Comparer &comparer;
  std::mutex mutex;
  std::string revision;
  std::shared_ptr<const Catalog> current;
};

} // namespace scevtrack::server
