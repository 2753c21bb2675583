#include "server/compare/Cost.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Meters.h"
#include "proto/wire/Totals.h"
#include "server/compare/CostRules.h"
#include "server/compare/Movers.h"
#include "storage/Runs.h"

#include <fmt/core.h>

namespace scevtrack::server {
namespace {

constexpr uint32_t runsForNoise = 12;

using Parts = google::protobuf::RepeatedPtrField<v1::Cost::Part>;

/// Empty if the costs can be compared.
std::string obstacleBetween(const v1::Run &base, const v1::Run &next) {
  const std::string &meter = base.options().meter();
  const std::string &host = base.analyst().host();
  if (base.id() == next.id())
    return "";
  if (meter != next.options().meter())
    return fmt::format("the meters {} and {} cannot be compared; run both with one --meter", meter,
                       next.options().meter());
  if (base.analyst().query_set() != next.analyst().query_set())
    return "the runs did not ask the same queries; run both with this release";
  if (!meters::countsInstructions(meter) && (host.empty() || host != next.analyst().host()))
    return "times from different hosts cannot be compared; run both on one, or count instructions";
  return "";
}

Evidence evidenceOf(const v1::Run &base, const v1::Run &next, std::span<const ModulePair> modules) {
  if (base.id() == next.id())
    return Evidence::OneRun;
  if (std::ranges::all_of(modules, [](const ModulePair &pair) {
        return pair.base.costs.repeatable() && pair.next.costs.repeatable();
      }))
    return Evidence::ExactCounts;
  if (meters::countsInstructions(base.options().meter()))
    return Evidence::Counts;
  return base.partner() == next.id() ? Evidence::PairedTimes : Evidence::SeparateTimes;
}

/// Gives each module's Tally.
class Scales {
public:
  Scales(storage::Database &database, const v1::Run &base, const v1::Run &next, Evidence evidence)
      : evidence(evidence), inInstructions(meters::countsInstructions(base.options().meter())) {
    if (!inInstructions)
      return;
    // The step that is being judged is no part of the noise.
    const v1::Run &older = base.id() < next.id() ? base : next;
    std::vector<v1::Run> runs = storage::earlierRunsLike(database, older, runsForNoise);
    for (auto run = runs.begin(); run != runs.end(); ++run) {
      history.push_back(storage::instructionsByModule(database, run->id()));
      // Going back and forth between two builds is no noise, so a build is held against itself
      // where it can be.
      auto twin = std::find_if(run + 1, runs.end(), [&](const v1::Run &earlier) {
        return earlier.analyst().engine_build() == run->analyst().engine_build();
      });
      if (run + 1 != runs.end())
        origins.push_back((twin != runs.end() ? twin : run + 1) - runs.begin());
    }
  }

  Tally weigh(const ModulePair &pair) const {
    const auto &[base, next, functions] = pair;
    if (inInstructions)
      return {{static_cast<double>(base.module.instructions()),
               static_cast<double>(next.module.instructions())},
              stepsOf(base.moduleId)};
    Tally tally{{base.module.analysis_seconds(), next.module.analysis_seconds()}, {}};
    if (evidence != Evidence::PairedTimes)
      return tally;
    for (int i = 0; i < std::min(base.costs.rounds_size(), next.costs.rounds_size()); ++i)
      tally.samples.push_back({secondsOf(base.costs.rounds(i)), secondsOf(next.costs.rounds(i))});
    return tally.samples.empty() ? Tally() : tally;
  }

  const Evidence evidence;
  const bool inInstructions;

private:
  /// A step counts only where both its runs had this very content.
  std::vector<Sample> stepsOf(int64_t moduleId) const {
    std::vector<Sample> steps;
    for (size_t i = 0; i < origins.size(); ++i) {
      const auto &before = history[origins[i]];
      const auto &after = history[i];
      Sample &step = steps.emplace_back();
      if (before.contains(moduleId) && after.contains(moduleId))
        step = {static_cast<double>(before.at(moduleId)), static_cast<double>(after.at(moduleId))};
    }
    return steps;
  }

  /// Newest first.
  std::vector<std::unordered_map<int64_t, uint64_t>> history;
  /// For each but the oldest, the one that its step starts from.
  std::vector<size_t> origins;
};

template <class Message>
void setFigures(Message &message, const Tally &tally, const Ruling &ruling) {
  message.set_base(tally.total.base);
  message.set_new_(tally.total.next);
  message.set_verdict(ruling.verdict);
  if (ruling.interval) {
    message.mutable_interval()->set_low(ruling.interval->low);
    message.mutable_interval()->set_high(ruling.interval->high);
  }
  if (ruling.band) {
    message.mutable_band()->set_low(ruling.band->low);
    message.mutable_band()->set_high(ruling.band->high);
  }
}

void listParts(const std::map<std::string, Tally> &tallies, Evidence evidence, Extent extent,
               Parts &out) {
  std::vector<v1::Cost::Part> parts;
  for (const auto &[name, tally] : tallies) {
    parts.emplace_back().set_name(name);
    setFigures(parts.back(), tally, rule(evidence, extent, tally, tallies.size()));
  }
  std::ranges::stable_sort(parts, std::greater(), [](const v1::Cost::Part &part) {
    return std::pair(part.verdict() == v1::Cost::REGRESSED || part.verdict() == v1::Cost::IMPROVED,
                     movementOf(part));
  });
  size_t bytes = 0;
  for (v1::Cost::Part &part : parts) {
    bytes += part.ByteSizeLong();
    if (bytes <= limits::pageBytes / 4)
      *out.Add() = std::move(part);
  }
}

} // namespace

v1::Cost judgeCost(storage::Database &database, const v1::Run &base, const v1::Run &next,
                   std::span<const ModulePair> modules, Depths depths, Detail detail) {
  v1::Cost cost;
  for (const ModulePair &pair : modules) {
    cost.set_base_seconds(cost.base_seconds() + pair.base.module.analysis_seconds());
    cost.set_new_seconds(cost.new_seconds() + pair.next.module.analysis_seconds());
    cost.set_edited_modules(cost.edited_modules() + pair.edited());
  }
  cost.set_explanation(modules.empty() ? "no module was analysed in both runs"
                                       : obstacleBetween(base, next));
  if (!cost.explanation().empty())
    return cost;

  Scales scales(database, base, next, evidenceOf(base, next, modules));
  Tally corpus;
  Tally unedited;
  std::map<std::string, Tally> byProject;
  std::map<std::string, Tally> byModule;
  for (const ModulePair &pair : modules) {
    Tally tally = scales.weigh(pair);
    if (tally.total.base == 0 && tally.total.next == 0)
      continue;
    corpus += tally;
    if (!pair.edited())
      unedited += tally;
    for (const std::string &project : depths.projectsOf(pair.path()))
      byProject[project] += tally;
    if (detail == Detail::Full)
      byModule[pair.path()] = std::move(tally);
  }

  Ruling ruling = rule(scales.evidence, Extent::Corpus, corpus);
  setFigures(cost, corpus, ruling);
  cost.set_unit(scales.inInstructions ? "instructions" : "seconds");
  cost.set_explanation(ruling.explanation);
  cost.set_due_to_edits(ruling.verdict == v1::Cost::REGRESSED &&
                        !isGross(corpus.total, scales.inInstructions) &&
                        rule(scales.evidence, Extent::Corpus, unedited).verdict != ruling.verdict);
  listParts(byProject, scales.evidence, Extent::Project, *cost.mutable_projects());
  listParts(byModule, scales.evidence, Extent::Module, *cost.mutable_modules());
  listMovers(database, modules, scales.inInstructions, detail, cost);
  return cost;
}

void clearParts(v1::Cost &cost) {
  for (Parts *parts : {cost.mutable_projects(), cost.mutable_modules(), cost.mutable_functions(),
                       cost.mutable_blow_ups(), cost.mutable_passes()})
    *parts = Parts();
}

} // namespace scevtrack::server
