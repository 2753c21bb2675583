// Carries stored runs from their start to their final state, and finds them by name.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "server/dispatch/Dispatcher.h"
#include "storage/Claim.h"

#include <future>
#include <stop_token>

namespace scevtrack::server {

/// Thread-safe.
class Runner {
public:
  /// `onComplete` is given each run that becomes COMPLETE.
  Runner(storage::Database &database, Dispatcher &dispatcher,
         std::function<void(const v1::Run &)> onComplete = {})
      : database(database), dispatcher(dispatcher), onComplete(std::move(onComplete)) {}

  /// Starts the worker for the next run with these options, which come from `completeOptions`.
  void expect(const v1::Options &options);
  /// Requires a request from `completeRunRequest`. The run goes on in the background; the
  /// destructor waits for it, so stop the dispatcher first.
  v1::Run start(const v1::StartRunRequest &request);
  /// As `start`, with a request from `completePairRequest`.
  v1::Pair startPair(const v1::StartPairRequest &request);
  /// Goes on with a run, unless it is complete or running.
  v1::Run resume(uint32_t runId);
  /// Resumes each run that was cut short, as opposed to cancelled or failed.
  void resumeInterrupted();

  /// Waits up to `patience` for the run to end, then returns it as it stands. Throws if the run
  /// failed because of its request, or ended without a record of how.
  v1::Run await(uint32_t runId, std::chrono::milliseconds patience);
  v1::Run cancel(uint32_t runId);

  /// Resolves a name as api.proto describes. Throws if it fits no run, or runs of several engines.
  v1::Run find(const std::string &name);
  /// As `find`, and throws unless the run is complete.
  v1::Run findComplete(const std::string &name);
  /// Tells RUNNING from INCOMPLETE, which the database cannot.
  void markIfRunning(v1::Run &run);

private:
  struct Job {
    std::stop_source stop;
    std::shared_future<void> done;
  };
  /// The runs of one job, each with who analysed it, once that is known.
  using Analysts = std::map<uint32_t, v1::Analyst>;
  using Work = std::function<void(const std::stop_token &, Analysts &)>;

  std::shared_ptr<Dispatcher::Posting> post(const v1::Options &options);
  uint32_t create(const v1::StartRunRequest &request);
  /// Does nothing if another has claimed one of the runs.
  void launch(const std::vector<uint32_t> &runIds, Work work);
  void launchAnalysis(uint32_t runId, std::shared_ptr<Dispatcher::Posting> posting);
  void conclude(const Work &work, const std::stop_token &stop, Analysts analysts);
  void analyse(uint32_t runId, Batch &batch, const std::stop_token &stop, Analysts &analysts);
  std::optional<Job> jobOf(uint32_t runId);
  v1::Run load(uint32_t runId);

  storage::Database &database;
  Dispatcher &dispatcher;
  std::function<void(const v1::Run &)> onComplete;
  std::mutex mutex;
  std::shared_ptr<Dispatcher::Posting> expected;
  /// The runs in progress and the last few that ended.
  std::map<uint32_t, Job> jobs;
};

} // namespace scevtrack::server
