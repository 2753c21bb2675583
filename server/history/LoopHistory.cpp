#include "server/history/LoopHistory.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "server/compare/ModuleDiff.h"

namespace scevtrack::server {
namespace {

constexpr uint32_t mostLoops = 100;
constexpr size_t valuesInEachChange = 5;

/// Any edit to a loop's body earns some of these.
Verdicts verdictsOnValues() {
  using S = v1::Summary;
  return {S::kValuesChangedFieldNumber,     S::kRecurrencesLostFieldNumber,
          S::kRecurrencesGainedFieldNumber, S::kRangesLostFieldNumber,
          S::kRangesGainedFieldNumber,      S::kFlagsLostFieldNumber,
          S::kFlagsGainedFieldNumber,       S::kFlagsOnlyFieldNumber};
}

storage::StoredResult resultOf(storage::Database &database, const v1::Run &run,
                               const std::string &path) {
  if (std::optional<storage::StoredResult> result = storage::findResult(database, run.id(), path))
    return std::move(*result);
  throw Error(Error::NotFound, "run #{} has been deleted", run.id());
}

/// Walks back through one module's answers, and keeps track of some of its loops.
class Trail {
public:
  Trail(AnswerReader &reader, const v1::Run &start, const std::string &path, bool withValues)
      : reader(reader), withValues(withValues), run(&start),
        result(resultOf(reader.database, start, path)), module(reader.read(result)) {}

  /// `position` counts all loops of the module.
  void follow(size_t position, v1::LoopHistory &history) {
    size_t function = 0;
    for (; position >= module->at(function).loops.size(); ++function)
      position -= (*module)[function].loops.size();
    history.set_path(result.module.path());
    history.set_function(toUtf8((*module)[function].name));
    *history.mutable_loop() = FunctionView((*module)[function]).presentLoop(position);
    *history.mutable_since() = *run;
    followed.push_back({function, position, &history});
  }

  /// False once all the loops have been followed to where they appeared.
  bool stepBackTo(const v1::Run &older, std::optional<storage::StoredResult> &before) {
    // A run that failed on the module says nothing about its loops.
    if (before && before->module.status() != v1::OK)
      return true;
    if (!before || before->answersId != result.answersId) {
      SharedModule earlier = reader.read(before.value_or(storage::StoredResult()));
      bool sameIr = before && before->moduleId == result.moduleId && preparedAlike(older, *run);
      std::vector<Match> functions = matchFunctions(*earlier, *module);
      std::vector<Followed> remaining;
      for (Followed loop : followed)
        if (carryBack(loop, *earlier, functions, sameIr))
          remaining.push_back(loop);
      followed = std::move(remaining);
      module = std::move(earlier);
    }
    if (!before)
      return false;
    result = std::move(*before);
    run = &older;
    for (const Followed &loop : followed)
      *loop.history->mutable_since() = older;
    return !followed.empty();
  }

private:
  struct Followed {
    size_t function;
    size_t loop;
    v1::LoopHistory *history;
  };

  /// Records what the present run changed. False if `earlier` lacks the loop.
  bool carryBack(Followed &place, const answers::Module &earlier,
                 const std::vector<Match> &functions, bool sameIr) const {
    std::optional<size_t> function = functions[place.function].base;
    const answers::Function absent;
    const answers::Function &before = function ? earlier[*function] : absent;
    FunctionDiff diff(before, (*module)[place.function], sameIr);
    Verdicts verdicts = diff.judge(place.loop);
    if (!withValues)
      verdicts = verdicts.without(verdictsOnValues());
    if (verdicts.any()) {
      v1::LoopHistory::Event &event = *place.history->add_events();
      *event.mutable_run() = *run;
      v1::Change &change = *event.mutable_change();
      change.set_path(result.module.path());
      change.set_direction(verdicts.direction());
      verdicts.appendNames(*change.mutable_verdicts());
      diff.describe(place.loop, withValues ? valuesInEachChange : 0, change);
      if (!withValues)
        change.clear_changed_values();
    }
    std::optional<size_t> loop = matchLoops(before, (*module)[place.function])[place.loop].base;
    if (function && loop)
      place = {*function, *loop, place.history};
    return loop.has_value();
  }

  AnswerReader &reader;
  bool withValues;
  /// The oldest run so far, with its result and its answers.
  const v1::Run *run;
  storage::StoredResult result;
  SharedModule module;
  std::vector<Followed> followed;
};

} // namespace

void followLoops(AnswerReader &reader, std::span<const v1::Run *const> chain,
                 const v1::HistoryRequest &request, v1::History &history) {
  std::vector<storage::LoopPlace> places;
  auto newest = std::find_if(chain.rbegin(), chain.rend(), [&](const v1::Run *run) {
    places = storage::findLoops(reader.database, run->id(),
                                {request.path_prefix(), request.function(), request.loop()},
                                mostLoops + 1);
    return !places.empty();
  });
  if (places.empty())
    throw Error(Error::NotFound, "no run has such a loop; `scevtrack show` lists a run's loops");
  if (places.size() > mostLoops)
    throw Error(Error::InvalidArgument,
                "more than {} loops fit; choose with --function, --loop or --path", mostLoops);

  std::vector<uint32_t> olderIds;
  std::transform(std::next(newest), chain.rend(), std::back_inserter(olderIds),
                 [](const v1::Run *run) { return run->id(); });
  for (auto place = places.begin(); place != places.end();) {
    const std::string &path = place->path;
    Trail trail(reader, **newest, path, request.values());
    for (; place != places.end() && place->path == path; ++place)
      trail.follow(place->position, *history.add_loops());
    storage::forEachResultAt(reader.database, olderIds, path,
                             [&](size_t i, std::optional<storage::StoredResult> &before) {
                               return trail.stepBackTo(*newest[i + 1], before);
                             });
  }
  for (v1::LoopHistory &loop : *history.mutable_loops())
    std::reverse(loop.mutable_events()->pointer_begin(), loop.mutable_events()->pointer_end());
}

} // namespace scevtrack::server
