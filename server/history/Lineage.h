// Which run comes before which.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Runs.h"

#include <map>

namespace scevtrack::server {

/// One complete run for each commit that was run as a model run was: with its engine, workload and
/// corpus. Paired runs are experiments, and belong to no lineage.
class Lineage {
public:
  /// `runs` are the complete ones, newest first.
  Lineage(const v1::Run &model, const std::vector<v1::Run> &runs, storage::Ancestry ancestry);

  /// The run of the nearest ancestor that has one, or null. No other ancestor with a run descends
  /// from that one; between the sides of a merge, the longer and then the first wins.
  const v1::Run *baselineOf(const v1::Run &run) const;

  struct Link {
    const v1::Run *run;
    /// Its baseline. For a commit whose parents are unknown, the one before it in time.
    const v1::Run *previous;
  };
  /// By date, but each after its baseline.
  std::vector<Link> links() const;

private:
  void numberGenerations();

  std::map<std::string, v1::Run> byCommit;
  storage::Ancestry ancestry;
  /// The length of the longest path to a root.
  std::unordered_map<std::string_view, size_t> generations;
};

} // namespace scevtrack::server
