#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Submission.h"
#include "clients/cli/commands/Upload.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Findings.h"
#include "clients/cli/output/Text.h"
#include "clients/cli/reduce/Tools.h"
#include "proto/wire/Error.h"
#include "worker/check/generate/Generator.h"

namespace scevtrack::cli {
namespace {

/// Generated functions are many and alike, so each gets few.
constexpr uint32_t attemptsOnGenerated = 64;

Corpus corpusFor(const Arguments &arguments) {
  if (arguments.generated == 0 && arguments.paths.empty())
    throw Error(Error::InvalidArgument, "name a PATH to check, or ask for loops with --generate N");
  Corpus corpus = arguments.paths.empty() ? Corpus{"generated", {}} : findCorpus(arguments);
  unsigned version = arguments.generated > 0 ? Tools::of(arguments.options.engine()).version : 0;
  for (uint64_t index = 0; index < arguments.generated; ++index) {
    uint64_t seed = arguments.options.check().seed() + index;
    InputFile &file = corpus.files.emplace_back();
    file.label = fmt::format("generated/{}.ll", seed);
    file.produce = [seed, version] { return check::generateModule(seed, version); };
  }
  return corpus;
}

} // namespace

ExitStatus runChecks(const Arguments &arguments) {
  v1::StartRunRequest request;
  request.mutable_labels()->set_commit(arguments.checkName);
  v1::CheckOptions &checks = *(*request.mutable_options() = optionsOf(arguments)).mutable_check();
  if (arguments.paths.empty() && checks.attempts() == 0)
    checks.set_attempts(attemptsOnGenerated);
  Corpus corpus = corpusFor(arguments);
  Client client(arguments, Client::Storage::Create);
  client.expectRun(request.options());
  upload(client, corpus, request);

  deferInterrupts();
  v1::Run started = client.call(&Client::Stub::StartRun, request);
  if (ExitStatus status = follow(client, {started}); status != Success)
    return status;
  v1::Report report = reportOf(client, started);
  addCommands(arguments, report);
  if (arguments.json) {
    printJson(report);
  } else {
    printLine("Checked {} as run {}", counted(report.totals().modules(), "module"),
              describeRun(report.run()));
    printCheck(report.check(), report.run().options().check(), arguments.limit);
  }
  bool hasFinding = !report.check().groups().empty() || report.check().failed_modules() > 0;
  return std::max(noteFailures(report), hasFinding ? Finding : Success);
}

} // namespace scevtrack::cli
