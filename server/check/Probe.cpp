#include "server/check/Probe.h"

#include "proto/wire/Meters.h"
#include "proto/wire/Statuses.h"
#include "server/Validation.h"
#include "server/check/Property.h"
#include "storage/Modules.h"
#include "storage/Results.h"

#include <list>

namespace scevtrack::server {
namespace {

v1::TaskResult asTaskResult(storage::Database &database, const storage::StoredResult &stored) {
  v1::TaskResult result;
  result.set_status(stored.module.status());
  result.set_error(stored.module.error());
  *result.mutable_check() = stored.module.check();
  if (stored.answersId != 0)
    result.set_answers(storage::packedAnswers(database, stored.answersId));
  return result;
}

/// One run's engine, ready for module after module.
class Side {
public:
  Side(Dispatcher &dispatcher, const v1::Options &options) : posting(dispatcher, options) {}

  void start(const std::string &content) {
    posting.batch().add({tasks++, false, [content] { return content; }});
  }
  v1::TaskResult finish() { return posting.batch().collect().at(0); }

private:
  Dispatcher::Posting posting;
  uint32_t tasks = 0;
};

} // namespace

void probe(ProbeStream &stream, storage::Database &database, Runner &runner, Dispatcher &dispatcher,
           unsigned serverJobs) {
  v1::ProbeRequest request;
  if (!stream.Read(&request))
    return;
  const v1::Item item = request.item();
  std::vector<v1::Run> runs{runner.findComplete(item.run())};
  if (!item.base().empty())
    runs.push_back(runner.findComplete(item.base()));

  std::vector<v1::TaskResult> results;
  std::optional<int64_t> content;
  for (const v1::Run &run : runs) {
    std::optional<storage::StoredResult> stored =
        storage::findResult(database, run.id(), item.path());
    if (!stored || stored->moduleId == 0)
      throw Error(Error::NotFound, "run #{} has no module '{}'", run.id(), item.path());
    if (content.value_or(stored->moduleId) != stored->moduleId)
      throw Error(Error::FailedPrecondition,
                  "the two runs have different IR for '{}', so no one module shows the change",
                  item.path());
    content = stored->moduleId;
    results.push_back(asTaskResult(database, *stored));
  }
  auto optionsOf = [&](v1::Options options) {
    options.set_meter(std::string(meters::time));
    options.set_jobs(1);
    return completeOptions(options, serverJobs);
  };
  // What a comparison's check finds is not stored.
  if (v1::Options options = runs[0].options(); !item.cause().empty() && !options.has_check()) {
    options.mutable_check();
    Side side(dispatcher, optionsOf(options));
    side.start(storage::moduleContent(database, content.value_or(0)));
    results[0] = side.finish();
  }
  Property property(item, results);

  std::list<Side> sides;
  for (const v1::Run &run : runs) {
    v1::Options options = run.options();
    property.narrow(options);
    sides.emplace_back(dispatcher, optionsOf(options));
  }
  for (v1::Witness witness = property.first(); stream.Write(witness) && stream.Read(&request);) {
    checkContent(request.content());
    for (Side &side : sides)
      side.start(request.content());
    results.clear();
    for (Side &side : sides)
      results.push_back(side.finish());
    witness = property.find(results);
  }
}

} // namespace scevtrack::server
