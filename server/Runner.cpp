#include "server/Runner.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/CommitNames.h"
#include "proto/wire/Meters.h"
#include "proto/wire/Workloads.h"
#include "server/Log.h"
#include "server/Pairing.h"
#include "server/Presentation.h"
#include "storage/Modules.h"
#include "storage/Recording.h"
#include "storage/Results.h"
#include "storage/Runs.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <google/protobuf/util/message_differencer.h>

#include <set>

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

/// Results that arrive within this time share a transaction.
constexpr auto commitInterval = 100ms;
constexpr uint32_t endedJobsKept = 1024;

constexpr auto areEqual = &google::protobuf::util::MessageDifferencer::Equals;

std::string digestCorpus(const v1::StartRunRequest &request) {
  std::string listing;
  for (const v1::ModuleEntry &entry : request.modules())
    listing += sha256(entry.path() + '\0' + entry.digest());
  return toHex(sha256(listing));
}

v1::ModuleResult indexLoops(const v1::TaskResult &result) {
  v1::ModuleResult module;
  presentAnswers(result.answers(), result.costs(), result.pipeline(), /*withValues=*/false, module);
  return module;
}

std::vector<v1::Run> runsNamed(storage::Database &database, const std::string &commit) {
  constexpr size_t fewestDigits = 7;
  std::vector<v1::Run> runs = storage::runsOfCommit(database, commit);
  auto [digits, suffix] = splitHash(commit);
  if (!runs.empty() || digits.size() < fewestDigits)
    return runs;
  runs = storage::runsOfAbbreviation(database, std::string(digits));
  std::erase_if(runs, [&, wanted = suffix](const v1::Run &run) {
    HashName name = splitHash(run.labels().commit());
    return !name.isWhole() || name.suffix != wanted;
  });
  return runs;
}

void addPendingModules(storage::Database &database, uint32_t runId, Batch &batch) {
  std::vector<Batch::Task> tasks;
  for (storage::PendingModule &module : storage::pendingModules(database, runId)) {
    Batch::Task task{module.position, module.discovered, [&database, id = module.moduleId] {
                       return storage::moduleContent(database, id);
                     }};
    task.digest = std::move(module.digest);
    if (allowsShortcuts(batch.options())) {
      task.knownTo = std::move(module.lastBuild);
      task.bytes = module.bytes;
    }
    tasks.push_back(std::move(task));
  }
  batch.addAll(tasks);
}

bool isReady(const std::shared_future<void> &future, std::chrono::milliseconds patience = 0ms) {
  return future.wait_for(patience) == std::future_status::ready;
}

} // namespace

void Runner::expect(const v1::Options &options) {
  auto posting = std::make_shared<Dispatcher::Posting>(dispatcher, options);
  std::scoped_lock lock(mutex);
  expected.swap(posting);
}

std::shared_ptr<Dispatcher::Posting> Runner::post(const v1::Options &options) {
  if (std::scoped_lock lock(mutex); expected && areEqual(expected->batch().options(), options))
    return std::exchange(expected, {});
  return std::make_shared<Dispatcher::Posting>(dispatcher, options);
}

v1::Run Runner::start(const v1::StartRunRequest &request) {
  // The worker starts while the rows are written.
  std::shared_ptr<Dispatcher::Posting> posting = post(request.options());
  uint32_t runId = create(request);
  launchAnalysis(runId, std::move(posting));
  return load(runId);
}

void Runner::launchAnalysis(uint32_t runId, std::shared_ptr<Dispatcher::Posting> posting) {
  posting->setRun(runId);
  launch({runId}, [this, runId, posting = std::move(posting)](auto &stop, Analysts &analysts) {
    analyse(runId, posting->batch(), stop, analysts);
  });
}

v1::Run Runner::resume(uint32_t runId) {
  std::shared_ptr<storage::Claim> claim = storage::Claim::take(database, runId);
  v1::Run run = claim ? storage::findRun(database, runId).value_or(v1::Run()) : v1::Run();
  if (run.id() == 0 || run.state() == v1::Run::COMPLETE)
    return load(runId);
  v1::Options options = run.options();
  options.set_engine_build(run.analyst().engine_build());
  PostingTerms terms;
  if (!run.analyst().engine_version().empty())
    terms.analyst = run.analyst();
  auto posting = std::make_shared<Dispatcher::Posting>(dispatcher, options, terms);
  storage::finishRun(database, runId, v1::Run::INCOMPLETE, run.analyst());
  // The times of the rounds so far were never stored.
  if (run.has_partner())
    storage::recordRounds(database, runId, run.partner(), 0);
  log(Level::Info, "run_resumed", {.run = runId});
  claim.reset();
  launchAnalysis(runId, std::move(posting));
  return load(runId);
}

void Runner::resumeInterrupted() {
  for (const v1::Run &run : storage::incompleteRuns(database))
    try {
      resume(run.id());
    } catch (const Error &error) {
      log(Level::Warning, "run_not_resumed", {.run = run.id(), .message = error.what()});
    }
}

v1::Pair Runner::startPair(const v1::StartPairRequest &request) {
  v1::StartRunRequest baseRequest = request.new_();
  *baseRequest.mutable_labels() = request.base_labels();
  *baseRequest.mutable_options() = request.base_options();
  std::array sides{PairedRun{create(baseRequest), request.base_options(), {}},
                   PairedRun{create(request.new_()), request.new_().options(), {}}};
  storage::recordRounds(database, sides[0].id, sides[1].id, 0);
  launch({sides[0].id, sides[1].id},
         [this, sides, rounds = request.rounds()](auto &stop, Analysts &analysts) mutable {
           for (PairedRun &side : sides) {
             Dispatcher::Posting posting(dispatcher, side.options);
             posting.setRun(side.id);
             analyse(side.id, posting.batch(), stop, analysts);
             side.analyst = analysts[side.id];
           }
           if (meters::countsInstructions(sides[0].options.meter()))
             return;
           timeByTurns(database, dispatcher, sides, rounds, stop);
           for (const PairedRun &side : sides)
             analysts[side.id] = side.analyst;
         });
  v1::Pair pair;
  *pair.mutable_base() = load(sides[0].id);
  *pair.mutable_new_() = load(sides[1].id);
  return pair;
}

uint32_t Runner::create(const v1::StartRunRequest &request) {
  uint32_t runId = storage::createRun(database, request, digestCorpus(request));
  log(Level::Info, "run_started",
      {.run = runId, .message = fmt::format("{} modules", request.modules_size())});
  return runId;
}

void Runner::launch(const std::vector<uint32_t> &runIds, Work work) {
  Analysts analysts;
  std::vector<std::shared_ptr<storage::Claim>> claims;
  for (uint32_t runId : runIds) {
    analysts[runId] = {};
    if (!claims.emplace_back(storage::Claim::take(database, runId)))
      return;
  }
  std::scoped_lock lock(mutex);
  std::erase_if(jobs, [&](const auto &job) {
    return job.first + endedJobsKept < runIds.front() && isReady(job.second.done);
  });
  Job job;
  job.done = std::async(std::launch::async,
                        [this, analysts, work = std::move(work), claims = std::move(claims),
                         stop = job.stop.get_token()]() mutable {
                          // What the work holds must go when it ends, not when the job is
                          // forgotten.
                          auto held = std::move(claims);
                          conclude(std::exchange(work, {}), stop, analysts);
                        });
  for (uint32_t runId : runIds)
    jobs[runId] = job;
}

void Runner::conclude(const Work &work, const std::stop_token &stop, Analysts analysts) {
  auto finish = [&](v1::Run::State state, const std::optional<std::string> &error = {}) {
    for (const auto &[runId, analyst] : analysts) {
      storage::finishRun(database, runId, state, analyst, error);
      log(error ? Level::Error : Level::Info, "run_ended",
          {.run = runId, .message = v1::Run::State_Name(state) + (error ? ": " + *error : "")});
    }
  };
  try {
    work(stop, analysts);
    finish(v1::Run::COMPLETE);
  } catch (const Error &error) {
    if (error.code() == Error::Cancelled) {
      finish(v1::Run::CANCELLED);
    } else if (error.code() == Error::Unavailable) {
      finish(v1::Run::INCOMPLETE);
    } else {
      finish(v1::Run::FAILED, toUtf8(error.what()));
      if (error.blamesRequest())
        throw;
    }
    return;
  }
  for (const auto &[runId, analyst] : analysts)
    if (std::optional<v1::Run> run = storage::findRun(database, runId); run && onComplete)
      onComplete(*run);
}

void Runner::analyse(uint32_t runId, Batch &batch, const std::stop_token &stop,
                     Analysts &analysts) {
  std::stop_callback cancel(stop, [&] { batch.abort(Error(Error::Cancelled, "cancelled")); });
  absl::Cleanup noteAnalyst = [&] { analysts[runId] = batch.analyst(); };
  addPendingModules(database, runId, batch);
  batch.close();
  database.checkpoint();
  v1::Analyst recorded;
  for (std::vector<v1::TaskResult> results; !(results = batch.collect(commitInterval)).empty();) {
    // Whoever resumes the run must know whose results it has.
    if (!areEqual(recorded, batch.analyst()))
      storage::noteAnalyst(database, runId, recorded = batch.analyst());
    storage::recordResults(database, runId, results, indexLoops);
  }
}

std::optional<Runner::Job> Runner::jobOf(uint32_t runId) {
  std::scoped_lock lock(mutex);
  auto job = jobs.find(runId);
  return job == jobs.end() ? std::nullopt : std::optional(job->second);
}

v1::Run Runner::await(uint32_t runId, std::chrono::milliseconds patience) {
  auto deadline = std::chrono::steady_clock::now() + patience;
  std::optional<Job> job = jobOf(runId);
  if (job)
    job->done.wait_until(deadline);
  v1::Run run = load(runId);
  // Another process may have it.
  if (run.state() == v1::Run::RUNNING)
    std::this_thread::sleep_until(deadline);
  else if (job && run.state() != v1::Run::COMPLETE)
    job->done.get();
  return run;
}

v1::Run Runner::cancel(uint32_t runId) {
  if (std::optional<Job> job = jobOf(runId)) {
    job->stop.request_stop();
    job->done.wait();
  }
  return load(runId);
}

void Runner::markIfRunning(v1::Run &run) {
  if (run.state() != v1::Run::INCOMPLETE)
    return;
  if (storage::Claim::isTaken(database, run.id()))
    run.set_state(v1::Run::RUNNING);
  else // It may have ended since it was read.
    run = storage::findRun(database, run.id()).value_or(run);
}

v1::Run Runner::load(uint32_t runId) {
  std::optional<v1::Run> run = storage::findRun(database, runId);
  if (!run)
    throw Error(Error::NotFound, "there is no run #{}", runId);
  markIfRunning(*run);
  return *run;
}

v1::Run Runner::find(const std::string &name) {
  if (uint32_t id = 0; name.starts_with('#') && absl::SimpleAtoi(name.substr(1), &id))
    return load(id);
  // Whatever its state: the run before it must not be taken for the one that has just failed.
  if (name.empty() || name.starts_with('@'))
    if (std::optional<v1::Run> latest =
            storage::latestRun(database, name.empty() ? "" : name.substr(1)))
      return load(latest->id());

  std::vector<v1::Run> runs = runsNamed(database, name);
  if (size_t at = name.rfind('@'); runs.empty() && at != std::string::npos) {
    runs = runsNamed(database, name.substr(0, at));
    std::erase_if(
        runs, [&](const v1::Run &run) { return run.options().engine() != name.substr(at + 1); });
  }
  if (runs.empty())
    throw Error(Error::NotFound, "there is no run '{}'; `scevtrack runs` lists them", name);

  auto isComplete = [](const v1::Run &run) { return run.state() == v1::Run::COMPLETE; };
  if (std::ranges::any_of(runs, isComplete))
    std::erase_if(runs, std::not_fn(isComplete));
  std::set<std::string> meanings;
  for (const v1::Run &run : runs)
    meanings.insert(run.labels().commit() + '@' + run.options().engine());
  if (meanings.size() > 1)
    throw Error(Error::InvalidArgument,
                "'{}' fits runs of several engines or commits; name one of: {}", name,
                fmt::join(meanings, ", "));
  markIfRunning(runs.front());
  return runs.front();
}

v1::Run Runner::findComplete(const std::string &name) {
  v1::Run run = find(name);
  if (run.state() != v1::Run::COMPLETE)
    throw Error(Error::FailedPrecondition, "run '{}' (#{}) is {}, with {} of its {} modules done",
                name, run.id(), v1::Run::State_Name(run.state()), run.modules_done(),
                run.modules());
  return run;
}

} // namespace scevtrack::server
