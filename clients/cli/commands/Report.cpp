#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Html.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Findings.h"
#include "clients/cli/output/Text.h"

namespace scevtrack::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

void printSection(const std::string &title, std::string_view alignment, const Rows &rows) {
  if (rows.empty())
    return;
  printLine("");
  printLine("{}", title);
  printTable(alignment, rows);
}

void printTotals(const v1::Totals &totals) {
  auto row = [](const char *name, uint32_t part, uint32_t whole) {
    return std::vector<std::string>{name, grouped(part), share(part, whole)};
  };
  printSection("Precision", "<>>",
               {{"loops", grouped(totals.loops())},
                row("  exact count", totals.exact(), totals.loops()),
                row("  predicated count only", totals.predicated(), totals.loops()),
                row("  constant maximum", totals.constant_max(), totals.loops()),
                row("  symbolic maximum", totals.symbolic_max(), totals.loops()),
                {"values in loops", grouped(totals.values())},
                row("  recurrences", totals.recurrences(), totals.values())});
}

void printProjects(const v1::Report &report) {
  constexpr int projectsShown = 20;
  if (report.projects_size() < 2)
    return;
  Rows rows{{"", "modules", "loops", "exact", "maximum", "analysis"}};
  for (int i = 0; i < std::min(report.projects_size(), projectsShown); ++i) {
    const v1::Totals &totals = report.projects(i).totals();
    rows.push_back({report.projects(i).name(), grouped(totals.modules()), grouped(totals.loops()),
                    share(totals.exact(), totals.loops()),
                    share(totals.constant_max(), totals.loops()),
                    describeCost(totals.analysis_seconds(), totals.instructions())});
  }
  printSection("Projects", "<>>>>>", rows);
  if (report.projects_size() > projectsShown)
    printLine("  and {} with fewer loops; --json has all",
              grouped(report.projects_size() - projectsShown));
}

void printClusters(const v1::Report &report) {
  if (report.clusters().empty())
    return;
  printLine("");
  printLine("Their commonest shapes, each with its smallest loop");
  for (const v1::Report::Cluster &cluster : report.clusters()) {
    printLine("  {}: {}: {}", cluster.reason(), cluster.shape(), counted(cluster.loops(), "loop"));
    printLine("    {}: {}: {}, {}", cluster.path(), cluster.function(),
              describeLoop(cluster.example()), counted(cluster.example().size(), "instruction"));
    printLine("    {}", cluster.command());
  }
}

void printReport(const v1::Report &report) {
  const v1::Run &run = report.run();
  const v1::Totals &totals = report.totals();
  printLine("Run {} of {}, {}", describeRun(run), run.labels().corpus(), run.labels().date());
  printLine("{}, {} with loops, {} of analysis", counted(totals.modules(), "module"),
            counted(totals.functions(), "function"),
            describeCost(totals.analysis_seconds(), totals.instructions()));
  printTotals(totals);

  Rows reasons;
  for (const v1::Report::Reason &reason : report.reasons())
    reasons.push_back(
        {reason.reason(), grouped(reason.loops()), share(reason.loops(), totals.loops())});
  printSection("Why the other loops have no exact count", "<>>", reasons);
  printClusters(report);
  printProjects(report);

  Rows slowest;
  for (const v1::ModuleResult &module : report.slowest())
    slowest.push_back(
        {describeCost(module.analysis_seconds(), module.instructions()), module.path()});
  printSection("Costliest modules", "><", slowest);

  Rows failures;
  for (const v1::ModuleResult &module : report.failures()) {
    failures.push_back({module.path(), describeStatus(module)});
    if (module.has_command())
      failures.push_back({"", module.command()});
  }
  printSection(counted(totals.failed_modules(), "failed module"), "<<", failures);
  if (report.has_check())
    printCheck(report.check(), run.options().check(), std::nullopt);
}

} // namespace

ExitStatus report(const Arguments &arguments) {
  constexpr unsigned clustersShown = 3;
  Client client(arguments, Client::Storage::Existing);
  v1::ReportRequest request;
  request.set_run(client.runName(arguments.runs[0]));
  request.set_project_depth(arguments.projectDepth);
  request.set_clusters(arguments.limit.value_or(clustersShown));
  v1::Report response = client.call(&Client::Stub::GetReport, request);
  addCommands(arguments, response);
  if (!arguments.html.empty())
    writeHtml(client, arguments, response.run());
  if (arguments.json)
    printJson(response);
  else
    printReport(response);
  return Success;
}

} // namespace scevtrack::cli
