#include "server/Details.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Commands.h"
#include "proto/wire/Error.h"
#include "server/Report.h"
#include "server/compare/ModuleDiff.h"

#include <oneapi/tbb/parallel_for.h>

namespace scevtrack::server {
namespace {

constexpr size_t valuesShown = 200;

/// One function in one run. It has no loops if the run lacks it.
struct Version {
  Version(AnswerReader &reader, const v1::Run &run, const v1::LoopRequest &request)
      : run(run), result(storage::findResult(reader.database, run.id(), request.path())
                             .value_or(storage::StoredResult())) {
    SharedModule module = reader.read(result);
    for (const answers::Function &each : *module)
      if (function.loops.empty() && toUtf8(each.name) == request.function())
        function = each;
  }

  v1::LoopDetail::Answer answerFor(const FunctionView &view, std::optional<size_t> loop) const {
    v1::LoopDetail::Answer answer;
    *answer.mutable_run() = run;
    answer.set_status(result.module.status());
    if (!loop)
      return answer;
    *answer.mutable_loop() = view.presentLoop(*loop);
    std::span values = view.valuesIn(*loop);
    for (const answers::Value *value : values.first(std::min(valuesShown, values.size())))
      *answer.add_values() = view.presentValue(*value);
    return answer;
  }

  const v1::Run &run;
  storage::StoredResult result;
  answers::Function function;
};

size_t findLoop(const Version &own, const v1::LoopRequest &request) {
  for (size_t i = 0; i < own.function.loops.size(); ++i) {
    const answers::Symbol &header = own.function.symbol(own.function.loops[i].header);
    if (request.loop() == fmt::format("{:016x}", header.key) ||
        request.loop() == '%' + toUtf8(header.localName()))
      return i;
  }
  throw Error(Error::NotFound, "run #{} has no loop '{}' in the function '{}' of '{}'",
              own.run.id(), request.loop(), request.function(), request.path());
}

v1::LoopDetail::Answer answerOf(const Version &other, const Version &own, size_t loop) {
  bool sameContent = other.result.moduleId == own.result.moduleId;
  FunctionDiff diff(other.function, own.function, sameContent && preparedAlike(other.run, own.run));
  v1::LoopDetail::Answer answer = other.answerFor(diff.baseView(), diff.match(loop).base);
  Verdicts verdicts = diff.judge(loop);
  if (!answer.has_loop() || !verdicts.any())
    return answer;
  v1::Change change;
  change.set_path(own.result.module.path());
  change.set_reducible(sameContent);
  verdicts.appendNames(*change.mutable_verdicts());
  diff.describe(loop, 0, change);
  addCommand("", other.run, own.run, change);
  *answer.mutable_verdicts() = change.verdicts();
  if (change.has_command())
    answer.set_command(change.command());
  return answer;
}

} // namespace

v1::LoopDetail describeLoop(AnswerReader &reader, const Catalog &catalog,
                            const v1::LoopRequest &request, const v1::Run &run,
                            const std::optional<v1::Run> &base) {
  Version own(reader, run, request);
  size_t loop = findLoop(own, request);
  v1::LoopDetail detail;
  detail.set_path(request.path());
  detail.set_function(request.function());
  if (!own.function.demangled.empty())
    detail.set_demangled(toUtf8(own.function.demangled));
  v1::LoopDetail::Answer &first = *detail.add_answers() =
      own.answerFor(FunctionView(own.function), loop);
  if (!first.loop().has_exact())
    first.set_command(
        reduceUnknownLoop("", run, request.path(), request.function(), first.loop().header()));

  if (base && base->id() != run.id())
    *detail.add_answers() = answerOf(Version(reader, *base, request), own, loop);
  for (const v1::Run *rival : catalog.rivalsOf(run))
    if (!base || rival->id() != base->id())
      *detail.add_answers() = answerOf(Version(reader, *rival, request), own, loop);
  return detail;
}

v1::Rivals describeRivals(storage::Database &database, Historian &historian, const v1::Run &run) {
  std::shared_ptr<const Catalog> catalog = historian.catalog();
  std::vector<const v1::Run *> runs = catalog->rivalsOf(run);
  v1::Rivals all;
  for (size_t i = 0; i < runs.size(); ++i)
    all.add_rivals();
  tbb::parallel_for(0, all.rivals_size(), [&](int i) {
    v1::Rivals::Rival &rival = *all.mutable_rivals(i) =
        storage::countAgreement(database, run.id(), runs[i]->id());
    *rival.mutable_run() = *runs[i];
    *rival.mutable_totals() = historian.totalsOf(*runs[i]);
  });
  if (std::optional<v1::Run> check =
          storage::findRun(database, storage::latestCheckLike(database, run.id()).value_or(0))) {
    *all.mutable_check_run() = *check;
    *all.mutable_check() = reportFindings(database, *check);
    addCommands("", *check, *all.mutable_check());
  }
  return all;
}

} // namespace scevtrack::server
