#include "server/Runner.h"

#include "proto/wire/Bytes.h"
#include "server/Presentation.h"
#include "storage/Modules.h"
#include "storage/Results.h"
#include "storage/Runs.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <set>

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

/// Results that arrive within this time share a transaction.
constexpr auto commitInterval = 100ms;
constexpr uint32_t endedJobsKept = 1024;

std::string digestCorpus(const v1::StartRunRequest &request) {
  std::string listing;
  for (const v1::ModuleEntry &entry : request.modules())
    listing += sha256(entry.path() + '\0' + entry.digest());
  return toHex(sha256(listing));
}

v1::ModuleResult indexLoops(const v1::TaskResult &result) {
  v1::ModuleResult module;
  presentAnswers(result.answers(), result.costs(), /*withValues=*/false, module);
  return module;
}

bool isReady(const std::shared_future<void> &future, std::chrono::milliseconds patience = 0ms) {
  return future.wait_for(patience) == std::future_status::ready;
}

} // namespace

v1::Run Runner::start(const v1::StartRunRequest &request) {
  // The worker starts while the rows are written.
  auto posting = std::make_shared<Dispatcher::Posting>(dispatcher, request.options());
  uint32_t runId = storage::createRun(database, request, digestCorpus(request));
  spdlog::info("run #{}: {} modules", runId, request.modules_size());
  {
    std::scoped_lock lock(mutex);
    std::erase_if(jobs, [&](const auto &job) {
      return job.first + endedJobsKept < runId && isReady(job.second.done);
    });
    Job &job = jobs[runId];
    job.posting = posting;
    job.done =
        std::async(std::launch::async, [this, runId, posting = std::move(posting)]() mutable {
          auto owned = std::move(posting);
          drive(runId, owned->batch());
        });
  }
  return load(runId);
}

void Runner::drive(uint32_t runId, Batch &batch) {
  try {
    for (const storage::PendingModule &module : storage::pendingModules(database, runId))
      batch.add({module.position, module.discovered,
                 [this, id = module.moduleId] { return storage::moduleContent(database, id); }});
    batch.close();
    for (std::vector<v1::TaskResult> results; !(results = batch.collect(commitInterval)).empty();)
      storage::recordResults(database, runId, results, indexLoops);
    storage::finishRun(database, runId, v1::Run::COMPLETE, batch.analyst());
    spdlog::info("run #{}: complete", runId);
  } catch (const Error &error) {
    spdlog::warn("run #{}: {}", runId, error.what());
    if (error.code() == Error::Cancelled) {
      storage::finishRun(database, runId, v1::Run::CANCELLED, batch.analyst());
    } else if (error.code() == Error::Unavailable) {
      storage::finishRun(database, runId, v1::Run::INCOMPLETE, batch.analyst());
    } else {
      storage::finishRun(database, runId, v1::Run::FAILED, batch.analyst(), toUtf8(error.what()));
      if (error.blamesRequest())
        throw;
    }
  }
}

std::optional<Runner::Job> Runner::jobOf(uint32_t runId) {
  std::scoped_lock lock(mutex);
  auto job = jobs.find(runId);
  return job == jobs.end() ? std::nullopt : std::optional(job->second);
}

v1::Run Runner::await(uint32_t runId, std::chrono::milliseconds patience) {
  if (std::optional<Job> job = jobOf(runId); job && isReady(job->done, patience))
    job->done.get();
  return load(runId);
}

v1::Run Runner::cancel(uint32_t runId) {
  if (std::optional<Job> job = jobOf(runId)) {
    if (auto posting = job->posting.lock())
      posting->batch().abort(Error(Error::Cancelled, "cancelled"));
    job->done.wait();
  }
  return load(runId);
}

void Runner::markIfRunning(v1::Run &run) {
  if (std::optional<Job> job = jobOf(run.id()); job && run.state() == v1::Run::INCOMPLETE) {
    // It may have ended since it was read.
    if (isReady(job->done))
      run = storage::findRun(database, run.id()).value_or(run);
    else
      run.set_state(v1::Run::RUNNING);
  }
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

  std::vector<v1::Run> runs = storage::runsOfCommit(database, name);
  if (size_t at = name.rfind('@'); runs.empty() && at != std::string::npos) {
    runs = storage::runsOfCommit(database, name.substr(0, at));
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
    throw Error(Error::InvalidArgument, "'{}' was run with several engines; name one of: {}", name,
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
