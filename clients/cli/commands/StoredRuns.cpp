// The commands that list, show and delete stored runs.
#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"

namespace scevtrack::cli {

ExitStatus listRuns(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::ListRunsResponse all;
  auto wantsMore = [&] {
    return arguments.limit.value_or(0) == 0 || std::cmp_less(all.runs_size(), *arguments.limit);
  };
  client.forEachPage(&Client::Stub::ListRuns, v1::ListRunsRequest(),
                     [&](const v1::ListRunsResponse &page) {
                       for (const v1::Run &run : page.runs())
                         if (wantsMore())
                           *all.add_runs() = run;
                       return wantsMore();
                     });
  if (arguments.json) {
    printJson(all);
    return Success;
  }

  std::vector<std::vector<std::string>> rows{
      {"run", "commit", "engine", "branch", "date", "corpus", "modules", "state"}};
  for (const v1::Run &run : all.runs()) {
    const v1::RunLabels &labels = run.labels();
    std::string done = run.state() == v1::Run::COMPLETE ? "" : grouped(run.modules_done()) + '/';
    rows.push_back({fmt::format("#{}", run.id()), labels.commit(), run.options().engine(),
                    labels.branch(), labels.date(), labels.corpus(), done + grouped(run.modules()),
                    v1::Run::State_Name(run.state())});
  }
  printTable("><<<<<><", rows);
  return Success;
}

ExitStatus show(const Arguments &arguments) {
  v1::ListResultsRequest request;
  request.set_run(arguments.runs[0]);
  request.set_path_prefix(arguments.pathPrefix);
  request.set_values(arguments.values);
  Client client(arguments, Client::Storage::Existing);
  bool found = false;
  client.forEachPage(&Client::Stub::ListResults, request, [&](const v1::ListResultsResponse &page) {
    for (const v1::ModuleResult &module : page.modules()) {
      found = true;
      if (arguments.json)
        printJson(module);
      else if (module.status() == v1::OK)
        printModule(module);
      else
        printLine("{}: {}", module.path(), describeStatus(module));
    }
    return true;
  });
  if (!found)
    throw Error(Error::NotFound, "no module's path starts with '{}'", arguments.pathPrefix);
  return Success;
}

ExitStatus deleteRuns(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  for (const std::string &name : arguments.runs) {
    v1::RunRequest request;
    request.set_run(name);
    v1::Run deleted = client.call(&Client::Stub::DeleteRun, request);
    if (arguments.json)
      printJson(deleted);
    else
      printLine("Deleted run {}", describeRun(deleted));
  }
  return Success;
}

} // namespace scevtrack::cli
