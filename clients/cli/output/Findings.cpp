#include "clients/cli/output/Findings.h"

#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Statuses.h"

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

std::string reduceCommand(const Arguments &arguments, const v1::Item &item) {
  auto option = [](const char *name, const std::string &value) {
    return value.empty() ? "" : fmt::format(" {}={}", name, shellWord(value));
  };
  return fmt::format(
      "scevtrack reduce{}{}{}{}{}{}{}{} {} {}{}", option("--server", arguments.server),
      option("--token-file", arguments.tokenFile), option("--db", arguments.database),
      option("--base", item.base()), option("--function", item.function()),
      option("--loop", item.header()), option("--verdict", item.verdict()),
      option("--cause", item.cause()), shellWord(item.run()),
      item.path().starts_with('-') ? "-- " : "", shellWord(item.path()));
}

v1::Item itemIn(const v1::Run &run, const std::string &path, const std::string &function = "") {
  v1::Item item;
  item.set_run(idOf(run));
  item.set_path(path);
  item.set_function(function);
  return item;
}

/// One that the user asked for, or else one on the count, or else the worst.
const std::string &mainVerdictOf(const v1::Change &change, const std::vector<std::string> &asked) {
  return *std::ranges::max_element(change.verdicts(), {}, [&](const std::string &verdict) {
    return std::pair(std::ranges::count(asked, verdict) > 0,
                     verdict == "conflict" || verdict.starts_with("exact"));
  });
}

void addToFindings(const Arguments &arguments, const v1::Run &run, v1::CheckReport &report) {
  for (v1::CheckReport::Group &group : *report.mutable_groups())
    for (v1::Finding &finding : *group.mutable_findings()) {
      v1::Item item = itemIn(run, finding.path(), finding.function());
      item.set_cause(finding.cause());
      finding.set_command(reduceCommand(arguments, item));
    }
}

} // namespace

void addCommands(const Arguments &arguments, v1::Report &report) {
  for (v1::ModuleResult &module : *report.mutable_failures())
    if (blamesEngine(module.status()))
      module.set_command(reduceCommand(arguments, itemIn(report.run(), module.path())));
  for (v1::Report::Cluster &cluster : *report.mutable_clusters()) {
    v1::Item item = itemIn(report.run(), cluster.path(), cluster.function());
    item.set_header(cluster.example().header());
    cluster.set_command(reduceCommand(arguments, item));
  }
  if (report.has_check())
    addToFindings(arguments, report.run(), *report.mutable_check());
}

void addCommands(const Arguments &arguments, v1::Comparison &comparison) {
  for (v1::Change &change : *comparison.mutable_changes()) {
    v1::Item item = itemIn(comparison.new_(), change.path(), change.function());
    if (change.reducible() && change.has_base() && change.has_new_()) {
      item.set_base(idOf(comparison.base()));
      item.set_header(change.new_().header());
      item.set_verdict(mainVerdictOf(change, arguments.only));
    } else if (!blamesEngine(change.new_module().status())) {
      continue;
    }
    change.set_command(reduceCommand(arguments, item));
  }
  if (comparison.has_check())
    addToFindings(arguments, comparison.new_(), *comparison.mutable_check());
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
