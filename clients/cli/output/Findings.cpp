#include "clients/cli/output/Findings.h"

#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Text.h"

namespace scevtrack::cli {
namespace {

constexpr unsigned findingsShown = 3;

void printCoverage(const v1::Coverage &coverage) {
  auto row = [&](const char *name, uint32_t loops) {
    return std::vector<std::string>{name, grouped(loops), share(loops, coverage.loops())};
  };
  printLine("");
  printLine("Execution of {}", counted(coverage.loops(), "loop"));
  printTable("<>>", {row("checked", coverage.checked()),
                     row("never entered", coverage.never_entered()),
                     row("skipped: needs what is not modelled", coverage.skipped_unmodelled()),
                     row("skipped: too long to run", coverage.skipped_too_long()),
                     {"checked, of those with a count", grouped(coverage.counted_checked()),
                      share(coverage.counted_checked(), coverage.counted())}});
}

void printFinding(const v1::Finding &finding) {
  printLine("  {}: {}: {}", finding.path(), finding.function(), finding.subject());
  printLine("    claim   {}", finding.claim());
  printLine("    but     {}", finding.event());
  if (!finding.inputs().empty())
    printLine("    inputs  {}", finding.inputs());
  if (!finding.command().empty())
    printLine("    {}", finding.command());
}

} // namespace

std::string reachOf(const Arguments &arguments) {
  return shellOption("--server", arguments.server) + shellOption("--ca", arguments.authorities) +
         shellOption("--token-file", arguments.tokenFile) + shellOption("--db", arguments.database);
}

void addCommands(const Arguments &arguments, v1::Report &report) {
  scevtrack::addCommands(reachOf(arguments), report);
}

void printCheck(const v1::CheckReport &report, const v1::CheckOptions &options,
                std::optional<unsigned> limit) {
  auto wasDone = [&](v1::CheckKind kind) {
    return options.kinds().empty() || std::ranges::count(options.kinds(), kind) > 0;
  };
  for (const v1::CheckReport::Group &group : report.groups()) {
    printLine("");
    printLine("{}: {}", group.cause(), counted(group.functions(), "function"));
    uint32_t shown = 0;
    for (const v1::Finding &finding : group.findings())
      if (limit == 0U || shown < limit.value_or(findingsShown)) {
        printFinding(finding);
        ++shown;
      }
    if (shown < group.functions())
      printLine("  and {} more", grouped(group.functions() - shown));
  }
  if (wasDone(v1::EXECUTION))
    printCoverage(report.coverage());

  std::vector<std::vector<std::string>> rows;
  for (auto [kind, words, functions] :
       {std::tuple(v1::EXECUTION, "a false claim", report.false_functions()),
        std::tuple(v1::ORDER, "answers that depend on the order of asking",
                   report.order_dependent_functions()),
        std::tuple(v1::STALENESS, "other answers after forgetting", report.stale_functions())})
    if (wasDone(kind))
      rows.push_back({words, grouped(functions)});
  printLine("");
  printLine("Functions with");
  printTable("<>", rows);
  if (report.failed_modules() > 0)
    printLine("{} not checked, as the engine failed", counted(report.failed_modules(), "module"));
}

} // namespace scevtrack::cli
