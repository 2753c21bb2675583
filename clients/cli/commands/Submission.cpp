#include "clients/cli/commands/Submission.h"

#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Tally.h"
#include "clients/cli/output/Progress.h"
#include "clients/cli/output/Text.h"
#include "worker/host/Engines.h"

namespace scevtrack::cli {
namespace {

using Clock = std::chrono::steady_clock;

void noteIfUnattended(Client &client, const v1::Run &run) {
  v1::Activity activity;
  client.operations()->GetActivity(client.newContext().get(), {}, &activity);
  for (const v1::Activity::Batch &batch : activity.batches())
    if (batch.run() == run.id() && batch.workers() == 0 && batch.modules_waiting() > 0)
      printNote(
          fmt::format("run {} is waiting for a worker with the engine '{}'{}{} and the meter '{}'",
                      idOf(run), batch.engine(), batch.engine_build().empty() ? "" : " in build ",
                      batch.engine_build(), run.options().meter()));
}

/// Returns the run in its final state, or with `untilAnalysed`, once all its modules have a result.
v1::Run watch(Client &client, const v1::Run &run, bool untilAnalysed,
              Clock::time_point &lastSeenRunning) {
  v1::RunRequest name;
  name.set_run(idOf(run));
  auto context = client.newContext();
  auto stream = client.stub().WatchRun(context.get(), name);
  Progress progress;
  v1::Run latest;
  // They come ten times a second.
  constexpr unsigned updatesBeforeNote = 50;
  unsigned updates = 0;
  for (v1::Run update; stream->Read(&update); latest = update) {
    if (update.state() == v1::Run::RUNNING)
      lastSeenRunning = Clock::now();
    if (++updates == updatesBeforeNote && client.isRemote()) {
      progress.clear();
      noteIfUnattended(client, update);
    }
    bool analysed = update.modules_done() == update.modules();
    if (analysed && untilAnalysed) {
      context->TryCancel();
      return update;
    }
    if (analysed && update.has_partner())
      progress.show(fmt::format("Timing by turns: {} done", counted(update.rounds(), "round")));
    else
      progress.show("Analysing", update.modules_done(), update.modules());
    if (interrupted())
      client.call(&Client::Stub::CancelRun, name);
  }
  client.check(stream->Finish());
  return latest;
}

/// As `watch`. A server that stops leaves the run INCOMPLETE, and resumes it when it is back.
v1::Run watchAcrossRestarts(Client &client, const v1::Run &run, bool untilAnalysed) {
  using namespace std::chrono_literals;
  Clock::time_point lastSeen = Clock::now();
  auto hasGivenUp = [&] {
    return !client.isRemote() || interrupted() || Clock::now() - lastSeen > reconnectionPatience;
  };
  for (;; interrupted(250ms)) {
    try {
      if (v1::Run latest = watch(client, run, untilAnalysed, lastSeen);
          latest.state() != v1::Run::INCOMPLETE || hasGivenUp())
        return latest;
    } catch (const Error &error) {
      if ((error.code() != Error::Unavailable && error.code() != Error::Cancelled) || hasGivenUp())
        throw;
    }
  }
}

} // namespace

v1::Options optionsOf(const Arguments &arguments) {
  v1::Options options = arguments.options;
  if (!arguments.server.empty() && !options.has_engine_build() && host::isAdded(options.engine()))
    options.set_engine_build(host::buildOf(host::readyEngine(options.engine()).library));
  return options;
}

Corpus findCorpus(const Arguments &arguments) {
  Corpus corpus = discover(arguments.paths);
  if (corpus.files.empty())
    throw noModulesError();
  return corpus;
}

ExitStatus follow(Client &client, const std::vector<v1::Run> &runs) {
  v1::Run outcome;
  for (const v1::Run &run : runs)
    outcome = watchAcrossRestarts(client, run, &run != &runs.back());
  if (outcome.state() == v1::Run::COMPLETE)
    return Success;
  printNote(fmt::format("run {} is {}, with {} of its {} done{}{}", idOf(outcome),
                        v1::Run::State_Name(outcome.state()), grouped(outcome.modules_done()),
                        counted(outcome.modules(), "module"), outcome.has_error() ? ": " : "",
                        outcome.error()));
  return interrupted() ? Interrupted : ServiceFailure;
}

ExitStatus noteFailures(const v1::Report &report) {
  for (const v1::ModuleResult &module : report.failures())
    printNote(inert(module.path()) + ": " + describeStatus(module) +
              (module.has_command() ? '\n' + inert(module.command()) : ""));
  Tally tally;
  for (const auto &[name, modules] : report.statuses())
    if (v1::Status status{}; v1::Status_Parse(name, &status))
      tally.add(status, modules);
  return tally.conclude(Success);
}

v1::Report reportOf(Client &client, const v1::Run &run) {
  v1::ReportRequest request;
  request.set_run(idOf(run));
  return client.call(&Client::Stub::GetReport, request);
}

} // namespace scevtrack::cli
