// `compare`, and `pair`, which first makes the two runs.
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Submission.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Comparison.h"
#include "clients/cli/output/Findings.h"
#include "clients/cli/output/Text.h"

namespace scevtrack::cli {
namespace {

constexpr unsigned changesShownAsText = 30;

v1::Comparison fetch(Client &client, const Arguments &arguments, const std::string &base,
                     const std::string &next) {
  size_t limit = arguments.limit.value_or(arguments.json ? 0 : changesShownAsText);
  v1::CompareRequest request;
  request.set_base(base);
  request.set_new_(next);
  request.mutable_fail_on()->Add(arguments.failOn.begin(), arguments.failOn.end());
  request.mutable_only()->Add(arguments.only.begin(), arguments.only.end());
  request.set_project_depth(arguments.projectDepth);
  request.set_check(arguments.check);
  if (arguments.maxValues)
    request.set_max_values(*arguments.maxValues);
  request.set_page_size(limit == 0 ? std::numeric_limits<uint32_t>::max() : limit);

  v1::Comparison whole = client.call(&Client::Stub::Compare, request);
  // By id from here on, in case a commit is run again meanwhile.
  request.set_base(idOf(whole.base()));
  request.set_new_(idOf(whole.new_()));
  request.set_page_token(whole.next_page_token());
  auto wantsMore = [&] { return limit == 0 || std::cmp_less(whole.changes_size(), limit); };
  if (whole.has_next_page_token() && wantsMore())
    client.forEachPage(&Client::Stub::Compare, request, [&](v1::Comparison &page) {
      for (v1::Change &change : *page.mutable_changes())
        if (wantsMore())
          *whole.add_changes() = std::move(change);
      return wantsMore();
    });
  whole.clear_next_page_token();

  return whole;
}

/// Takes the module out of the database, since the corpus may have changed or be elsewhere.
std::string commandFor(const Arguments &arguments, const v1::Run &run, const v1::Cost::Part &part) {
  auto option = [](const char *name, const std::string &value) {
    return value.empty() ? "" : fmt::format(" {}={}", name, shellWord(value));
  };
  std::string server =
      option("--server", arguments.server) + option("--token-file", arguments.tokenFile);
  return fmt::format("scevtrack extract{}{} {} {}{} | scevtrack analyze -{}{}{}{}{}", server,
                     option("--db", arguments.database), shellWord(idOf(run)),
                     part.name().starts_with('-') ? "-- " : "", shellWord(part.name()), server,
                     option("--engine", run.options().engine()),
                     option("--meter", run.options().meter()), describeOptions(run.options()),
                     option("--function", part.function()));
}

ExitStatus compareRuns(Client &client, const Arguments &arguments, const std::string &base,
                       const std::string &next) {
  v1::Comparison whole = fetch(client, arguments, base, next);
  for (auto *parts :
       {whole.mutable_cost()->mutable_functions(), whole.mutable_cost()->mutable_blow_ups()})
    for (v1::Cost::Part &part : *parts) {
      part.set_base_command(commandFor(arguments, whole.base(), part));
      part.set_new_command(commandFor(arguments, whole.new_(), part));
    }
  addCommands(arguments, whole);
  if (arguments.json)
    printJson(whole);
  else if (arguments.markdown)
    printAsMarkdown(whole);
  else
    printComparison(whole);
  if (whole.cost().base_seconds() == 0 && whole.summary().modules_removed() > 0)
    printNote("the runs have no loop in common; modules are matched by their path in the corpus");
  return whole.failed_on().empty() ? Success : Finding;
}

} // namespace

ExitStatus compare(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  const std::vector<std::string> &runs = arguments.runs;
  const std::string &engine = arguments.options.engine();
  std::string latest = engine.empty() ? "" : '@' + engine;
  return compareRuns(client, arguments, runs.size() == 2 ? client.runName(runs[0]) : "",
                     runs.empty() ? latest : client.runName(runs.back()));
}

ExitStatus pair(const Arguments &arguments) {
  Corpus corpus = findCorpus(arguments);
  Client client(arguments, Client::Storage::Create);
  v1::StartPairRequest request;
  request.set_rounds(arguments.rounds);
  v1::StartRunRequest &next = *request.mutable_new_();
  next.mutable_labels()->set_commit(arguments.newCommit);
  *next.mutable_options() = arguments.options;
  upload(client, corpus, next);
  *request.mutable_base_labels() = next.labels();
  request.mutable_base_labels()->set_commit(arguments.baseCommit);
  v1::Options &base = *request.mutable_base_options() = arguments.options;
  base.set_engine(arguments.baseOptions.engine());
  *base.mutable_llvm_options() = arguments.baseOptions.llvm_options();

  deferInterrupts();
  v1::Pair runs = client.call(&Client::Stub::StartPair, request);
  if (ExitStatus status = follow(client, {runs.base(), runs.new_()}); status != Success)
    return status;
  ExitStatus inputs = std::max(noteFailures(reportOf(client, runs.base())),
                               noteFailures(reportOf(client, runs.new_())));
  return std::max(inputs, compareRuns(client, arguments, idOf(runs.base()), idOf(runs.new_())));
}

} // namespace scevtrack::cli
