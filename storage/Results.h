// What became of each module of a run, and the answers, stored by content.
#pragma once

#include "scevtrack/v1/details.pb.h"
#include "scevtrack/v1/worker.pb.h"
#include "storage/Database.h"

#include <optional>
#include <span>
#include <unordered_map>

namespace scevtrack::storage {

struct StoredResult {
  uint32_t position = 0;
  bool discovered = false;
  /// Without its functions.
  v1::ModuleResult module;
  /// Equal ids mean equal content, and equal answers. 0 where there is none.
  int64_t moduleId = 0;
  int64_t answersId = 0;
  v1::PackedCosts costs;
  /// Of this module alone.
  v1::Totals totals;
  /// Empty unless the workload was a pipeline.
  std::string packedPipeline;

  v1::PipelineResult pipeline() const;
};

std::optional<StoredResult> findResult(Database &database, uint32_t runId, const std::string &path);

/// Visits one module in each of these runs in turn, with the run's index, until `visit` returns
/// false.
void forEachResultAt(Database &database, std::span<const uint32_t> runIds, const std::string &path,
                     const std::function<bool(size_t, std::optional<StoredResult> &)> &visit);

/// Visits a run's modules in order of path, from `firstPosition`, until `visit` returns false.
void forEachResult(Database &database, uint32_t runId, uint32_t firstPosition,
                   const std::function<bool(StoredResult &)> &visit);

std::string packedAnswers(Database &database, int64_t answersId);

/// By the id of the module's content.
std::unordered_map<int64_t, uint64_t> instructionsByModule(Database &database, uint32_t runId);

/// As in HistoryRequest. An empty field allows anything.
struct LoopFilter {
  std::string pathPrefix;
  std::string function;
  std::string loop;
};
struct LoopPlace {
  std::string path;
  /// Among all the loops of the module.
  uint32_t position;
};
std::vector<LoopPlace> findLoops(Database &database, uint32_t runId, const LoopFilter &filter,
                                 uint32_t limit);

/// Sets only the four counts of loops.
v1::Rivals::Rival countAgreement(Database &database, uint32_t ownId, uint32_t rivalId);
/// As Rivals.check_run.
std::optional<uint32_t> latestCheckLike(Database &database, uint32_t runId);
/// By position. Empty for a module without content.
std::vector<std::string> moduleDigests(Database &database, uint32_t runId);

/// Most frequent first.
std::vector<v1::Report::Reason> countReasons(Database &database, uint32_t runId);
/// The largest few of each reason, in the order of Report.clusters.
std::vector<v1::Report::Cluster> findClusters(Database &database, uint32_t runId,
                                              uint32_t forEachReason);

} // namespace scevtrack::storage
