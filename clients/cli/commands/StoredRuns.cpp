// The commands that list, show, take apart and delete stored runs.
#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"

#include <unistd.h>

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
      {"run", "commit", "engine", "meter", "branch", "date", "corpus", "modules", "state", ""}};
  for (const v1::Run &run : all.runs()) {
    const v1::RunLabels &labels = run.labels();
    std::string done = run.state() == v1::Run::COMPLETE ? "" : grouped(run.modules_done()) + '/';
    rows.push_back({idOf(run), shortCommit(run), run.options().engine(), run.options().meter(),
                    labels.branch(), labels.date(), labels.corpus(), done + grouped(run.modules()),
                    v1::Run::State_Name(run.state()), run.options().pipeline()});
  }
  printTable("><<<<<<><<", rows);
  return Success;
}

ExitStatus show(const Arguments &arguments) {
  v1::ListResultsRequest request;
  Client client(arguments, Client::Storage::Existing);
  request.set_run(client.runName(arguments.runs[0]));
  request.set_path_prefix(arguments.pathPrefix);
  request.set_values(arguments.values);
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

ExitStatus extract(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::ModuleRequest request;
  request.set_run(client.runName(arguments.runs[0]));
  request.set_path(arguments.pathPrefix);
  std::string content = client.call(&Client::Stub::GetModule, request).content();
  if (isatty(STDOUT_FILENO) != 0)
    throw Error(Error::InvalidArgument,
                "a module is not for a terminal; send it to a file or a pipe");
  if (std::fwrite(content.data(), 1, content.size(), stdout) != content.size())
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  return Success;
}

ExitStatus deleteRuns(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  // Once a run is gone, its name may mean an older one.
  std::vector<std::string> ids;
  v1::RunRequest request;
  for (const std::string &name : arguments.runs) {
    if (name.empty()) // It would mean the latest run.
      throw Error(Error::InvalidArgument, "name the run to delete");
    request.set_run(name);
    if (std::string id = idOf(client.call(&Client::Stub::GetRun, request));
        std::ranges::count(ids, id) == 0)
      ids.push_back(id);
  }
  for (const std::string &id : ids) {
    request.set_run(id);
    v1::Run deleted = client.call(&Client::Stub::DeleteRun, request);
    if (arguments.json)
      printJson(deleted);
    else
      printLine("Deleted run {}", describeRun(deleted));
  }
  return Success;
}

} // namespace scevtrack::cli
