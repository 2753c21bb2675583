#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Submission.h"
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

} // namespace

ExitStatus run(const Arguments &arguments) {
  v1::StartRunRequest request;
  *request.mutable_labels() = arguments.labels;
  *request.mutable_options() = arguments.options;
  if (arguments.git)
    describeCommit(arguments.repository, request);
  else if (request.labels().commit().empty())
    throw Error(Error::InvalidArgument, "a run needs --commit NAME, or --git to take it from git");
  Corpus corpus = findCorpus(arguments);
  Client client(arguments, Client::Storage::Create);
  upload(client, corpus, request);

  deferInterrupts();
  v1::Run started = client.call(&Client::Stub::StartRun, request);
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

} // namespace scevtrack::cli
