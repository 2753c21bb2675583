// `compare`, and `pair`, which first makes the two runs.
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Html.h"
#include "clients/cli/commands/Submission.h"
#include "clients/cli/commands/Upload.h"
#include "clients/cli/input/Waivers.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Comparison.h"
#include "clients/cli/output/Exports.h"
#include "clients/cli/output/Findings.h"
#include "clients/cli/output/Text.h"

namespace scevtrack::cli {
namespace {

constexpr size_t all = std::numeric_limits<uint32_t>::max();
constexpr size_t changesAsText = 30;
constexpr size_t changesAsMarkdown = 10;
constexpr size_t changesAsHtml = 1000;

size_t limitOf(const Arguments &arguments, size_t byDefault) {
  return arguments.limit == 0U ? all : arguments.limit.value_or(byDefault);
}

WaiverFile waiversOf(const Arguments &arguments) {
  return arguments.waivers.empty() ? WaiverFile() : readWaivers(arguments.waivers);
}

v1::CompareRequest requestFor(const Arguments &arguments, const WaiverFile &file) {
  v1::CompareRequest request;
  request.mutable_fail_on()->Add(arguments.failOn.begin(), arguments.failOn.end());
  request.mutable_only()->Add(arguments.only.begin(), arguments.only.end());
  request.mutable_waivers()->Add(file.waivers.begin(), file.waivers.end());
  request.set_project(arguments.project);
  request.set_function(arguments.function);
  request.set_only_failing(arguments.printWaivers);
  request.set_project_depth(arguments.projectDepth);
  request.set_check(arguments.check);
  if (arguments.maxValues)
    request.set_max_values(*arguments.maxValues);
  else if (arguments.csv || arguments.printWaivers)
    request.set_max_values(0);
  return request;
}

v1::Comparison fetch(Client &client, v1::CompareRequest request, size_t limit) {
  request.set_page_size(limit);

  v1::Comparison whole = client.call(&Client::Stub::Compare, request);
  // By id from here on, in case a commit is run again meanwhile.
  request.set_base(idOf(whole.base()));
  request.set_new_(idOf(whole.new_()));
  request.set_page_token(whole.next_page_token());
  auto wantsMore = [&] { return std::cmp_less(whole.changes_size(), limit); };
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
  std::string server =
      shellOption("--server", arguments.server) + shellOption("--token-file", arguments.tokenFile);
  return fmt::format("scevtrack extract{}{} {} {}{} | scevtrack analyze -{}{}{}{}{}", server,
                     shellOption("--db", arguments.database), shellWord(idOf(run)),
                     part.name().starts_with('-') ? "-- " : "", shellWord(part.name()), server,
                     shellOption("--engine", run.options().engine()),
                     shellOption("--meter", run.options().meter()), describeOptions(run.options()),
                     shellOption("--function", part.function()));
}

void print(const Arguments &arguments, v1::Comparison &whole) {
  for (auto *parts :
       {whole.mutable_cost()->mutable_functions(), whole.mutable_cost()->mutable_blow_ups()})
    for (v1::Cost::Part &part : *parts) {
      part.set_base_command(commandFor(arguments, whole.base(), part));
      part.set_new_command(commandFor(arguments, whole.new_(), part));
    }
  scevtrack::addCommands(reachOf(arguments), whole, arguments.only);
  if (arguments.json)
    printJson(whole);
  else if (arguments.markdown)
    printAsMarkdown(whole);
  else if (arguments.csv)
    fmt::print("{}", changesAsCsv(whole));
  else if (arguments.printWaivers)
    for (const v1::Change &change : whole.changes())
      printLine("{}", waiverFor(change));
  else
    printComparison(whole);
}

ExitStatus compareRuns(Client &client, const Arguments &arguments, const WaiverFile &waivers,
                       const std::string &base, const std::string &next) {
  v1::CompareRequest request = requestFor(arguments, waivers);
  request.set_base(base);
  request.set_new_(next);
  size_t printed =
      limitOf(arguments, arguments.json || arguments.csv || arguments.printWaivers ? all
                         : arguments.markdown ? changesAsMarkdown
                                              : changesAsText);
  size_t inHtml = arguments.html.empty() ? 0 : limitOf(arguments, changesAsHtml);
  v1::Comparison whole = fetch(client, request, std::max(printed, inHtml));
  auto keepFirst = [](v1::Comparison comparison, size_t count) {
    if (std::cmp_greater(comparison.changes_size(), count))
      comparison.mutable_changes()->DeleteSubrange(count, comparison.changes_size() - count);
    return comparison;
  };
  if (inHtml > 0)
    writeHtml(client, arguments, keepFirst(whole, inHtml));
  whole = keepFirst(std::move(whole), printed);
  print(arguments, whole);

  if (!whole.unused_waivers().empty())
    printNote(fmt::format("{} no change, the first at {}:{}",
                          counted(whole.unused_waivers_size(), "waiver") +
                              (whole.unused_waivers_size() == 1 ? " fits" : " fit"),
                          arguments.waivers, waivers.lineNumbers.at(whole.unused_waivers(0))));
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
  return compareRuns(client, arguments, waiversOf(arguments),
                     runs.size() == 2 ? client.runName(runs[0]) : "",
                     runs.empty() ? latest : client.runName(runs.back()));
}

ExitStatus pair(const Arguments &arguments) {
  WaiverFile waivers = waiversOf(arguments);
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
  return std::max(inputs,
                  compareRuns(client, arguments, waivers, idOf(runs.base()), idOf(runs.new_())));
}

} // namespace scevtrack::cli
