#include "worker/TaskRunner.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Meters.h"
#include "proto/wire/Packing.h"
#include "worker/Findings.h"
#include "worker/Heap.h"

namespace scevtrack::worker {
namespace {

/// LLVM sets some things up on first use. This keeps the common ones out of the repeatable heap,
/// and spares the first and largest module a second analysis.
constexpr const char *warmUpModule = R"(
target triple = "x86_64-unknown-linux-gnu"
declare i64 @strlen(ptr)
declare ptr @malloc(i64)
define void @scevtrack.warm_up(ptr %text) {
entry:
  %n = call i64 @strlen(ptr %text)
  %p = call ptr @malloc(i64 %n)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %i, ptr %element
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
)";

class Attendant final : public Observer {
public:
  Attendant(Watchdog::Watch &watch, Meter &meter) : watch(watch), meter(meter) {}

  void begin(std::string_view activity, std::string_view function) override {
    watch.begin(activity, function);
  }
  void startMeter() override { meter.start(); }
  Cost stopMeter() override { return meter.stop(); }

private:
  Watchdog::Watch &watch;
  Meter &meter;
};

v1::Status statusOf(InputFault::Kind kind) {
  switch (kind) {
  case InputFault::Invalid:
    return v1::INVALID;
  case InputFault::TooNew:
    return v1::TOO_NEW;
  case InputFault::NoBitcode:
    return v1::NO_BITCODE;
  case InputFault::Unreadable:
    break;
  }
  return v1::UNREADABLE;
}

void copyShares(const PipelineOutcome::Shares &shares,
                google::protobuf::RepeatedPtrField<v1::PipelineResult::Share> &out) {
  for (const auto &[name, cost] : shares) {
    v1::PipelineResult::Share &share = *out.Add();
    share.set_name(toUtf8(name));
    share.set_nanoseconds(cost.nanoseconds);
    share.set_instructions(cost.instructions);
  }
}

v1::TaskResult resultOf(const Outcome &outcome, bool withInstructions) {
  v1::TaskResult result;
  if (outcome.fault) {
    result.set_status(statusOf(outcome.fault->kind));
    result.set_error(toUtf8(outcome.fault->message));
    return result;
  }
  result.set_status(v1::OK);
  result.set_answers(pack(outcome.answers));
  for (const Cost &cost : outcome.costs) {
    result.mutable_costs()->add_nanoseconds(cost.nanoseconds);
    if (withInstructions)
      result.mutable_costs()->add_instructions(cost.instructions);
  }
  for (const auto &[function, audit] : outcome.audits)
    addFindings(outcome.answers[function], audit, *result.mutable_check());
  if (outcome.pipeline) {
    v1::PipelineResult &pipeline = *result.mutable_pipeline();
    pipeline.set_output_hash(toHex(sha256(outcome.pipeline->output)));
    copyShares(outcome.pipeline->passes, *pipeline.mutable_passes());
    copyShares(outcome.pipeline->functions, *pipeline.mutable_functions());
  }
  return result;
}

} // namespace

Outcome TaskRunner::analyse(uint32_t task, const std::string &content, const Request &request,
                            Meter &own) const {
  Watchdog::Watch watch(shop.watchdog, task, content.size());
  Attendant attendant(watch, own);
  return shop.engine.analyze(content, request, attendant);
}

/// The functions whose answers differ in the abridged copy. None if the copy is of no use at all.
std::optional<std::set<size_t>> TaskRunner::casualtiesOf(const Job &job, const std::string &copy,
                                                         const answers::Module &truth) {
  Outcome again = analyse(job.task.id(), copy, {.isAbridged = true}, *meter);
  if (again.fault || again.answers.size() != truth.size())
    return std::nullopt;
  std::set<size_t> casualties;
  for (size_t i = 0; i < truth.size(); ++i)
    if (again.answers[i] != truth[i])
      casualties.insert(i);
  return casualties;
}

/// Keeps a copy only if it passes the verifier and gives the very same answers.
void TaskRunner::keepAbridged(const Job &job, const Outcome &outcome) {
  std::string copy = outcome.abridged;
  auto casualties = casualtiesOf(job, copy, outcome.answers);
  if (casualties && !casualties->empty()) {
    Request gentler = job.request;
    gentler.keepWhole = *casualties;
    copy = analyse(job.task.id(), job.task.content(), gentler, *meter).abridged;
    casualties = casualtiesOf(job, copy, outcome.answers);
  }
  shop.inbox.keepAbridged(job.task, casualties && casualties->empty() ? copy : "");
}

v1::TaskResult TaskRunner::runWhole(const Job &job) {
  Layout layout = Layout::Arbitrary;
  Outcome outcome;
  do {
    outcome = {};
    layout = withFreshHeap(
        [&] { outcome = analyse(job.task.id(), job.task.content(), job.request, *meter); });
  } while (layout == Layout::FirstUse);
  if (meter->hasFailed())
    throw Error(Error::Internal, "the meter '{}' has stopped counting", shop.meter);
  v1::TaskResult result = resultOf(outcome, meters::countsInstructions(shop.meter));
  result.mutable_costs()->set_repeatable(layout == Layout::Repeatable);
  for (const v1::Task::Loop &loop : job.task.focus())
    result.add_listings(toUtf8(outcome.listings[{loop.function(), loop.header()}]));
  if (job.request.wantsAbridged)
    keepAbridged(job, outcome);
  return result;
}

v1::TaskResult TaskRunner::run(const Job &job) {
  if (!meter) {
    meter = makeMeter(shop.meter);
    if (heapIsRepeatable())
      analyse(job.task.id(), warmUpModule, {}, *meter);
  }
  std::optional<v1::TaskResult> shared;
  if (!job.task.stays_whole())
    shared = shop.sharing.tryInShares(job.task.content(), job.request, [&](const Request &share) {
      return analyse(job.task.id(), job.task.content(), share, *makeMeter(shop.meter));
    });
  v1::TaskResult result = shared ? std::move(*shared) : runWhole(job);
  result.set_id(job.task.id());
  return result;
}

} // namespace scevtrack::worker
