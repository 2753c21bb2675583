// `run`, `resume` and `cancel`.
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Submission.h"
#include "clients/cli/commands/Upload.h"
#include "clients/cli/input/Git.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Findings.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"

namespace scevtrack::cli {
namespace {

void printStored(const v1::Report &report) {
  const v1::Totals &totals = report.totals();
  std::string cost = describeCost(totals.analysis_seconds(), totals.instructions());
  printLine(
      "Stored run {}: {}{}, {}", describeRun(report.run()), counted(totals.modules(), "module"),
      totals.failed_modules() > 0 ? fmt::format(" ({} failed)", grouped(totals.failed_modules()))
                                  : "",
      report.run().options().pipeline().empty()
          ? fmt::format("{}, {} with an exact count, {} of analysis",
                        counted(totals.loops(), "loop"), grouped(totals.exact()), cost)
          : cost + " in the pipeline");
}

ExitStatus seeThrough(Client &client, const Arguments &arguments, const v1::Run &started) {
  if (ExitStatus status = follow(client, {started}); status != Success)
    return status;
  v1::Report report = reportOf(client, started);
  addCommands(arguments, report);
  if (arguments.json)
    printJson(report);
  else
    printStored(report);
  return noteFailures(report);
}

} // namespace

ExitStatus run(const Arguments &arguments) {
  v1::StartRunRequest request;
  *request.mutable_labels() = arguments.labels;
  *request.mutable_options() = optionsOf(arguments);
  if (arguments.git)
    describeCommit(arguments.repository, request);
  else if (request.labels().commit().empty())
    throw Error(Error::InvalidArgument, "a run needs --commit NAME, or --git to take it from git");
  Corpus corpus = findCorpus(arguments);
  Client client(arguments, Client::Storage::Create);
  client.expectRun(request.options());
  upload(client, corpus, request);

  deferInterrupts();
  v1::Run started = client.call(&Client::Stub::StartRun, request);
  if (!arguments.detach)
    return seeThrough(client, arguments, started);
  if (arguments.json)
    printJson(started);
  else
    printLine("Started run {} of {}", idOf(started), counted(started.modules(), "module"));
  return Success;
}

ExitStatus resume(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::ResumeRequest request;
  request.set_run(client.runName(arguments.runs[0]));
  deferInterrupts();
  v1::Run resumed;
  client.check(client.operations()->ResumeRun(client.newContext().get(), request, &resumed));
  return seeThrough(client, arguments, resumed);
}

ExitStatus cancel(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::RunRequest request;
  request.set_run(client.runName(arguments.runs[0]));
  v1::Run run = client.call(&Client::Stub::CancelRun, request);
  if (run.state() == v1::Run::RUNNING)
    throw Error(Error::FailedPrecondition,
                "another process has run {}; interrupt it, or name it with --server", idOf(run));
  if (arguments.json)
    printJson(run);
  else
    printLine("Run {} is {}", idOf(run), v1::Run::State_Name(run.state()));
  return Success;
}

} // namespace scevtrack::cli
