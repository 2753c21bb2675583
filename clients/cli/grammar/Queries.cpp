// The commands that read stored runs.
#include "clients/cli/grammar/Grammar.h"

namespace scevtrack::cli {
namespace {

/// As a shell completes a folder's name.
std::string withoutLastSlash(const std::string &folder) {
  return folder.substr(0, folder.find_last_not_of('/') + 1);
}

} // namespace

void Grammar::addHtml(CLI::App &sub) {
  addOutput(sub, "--html", arguments.html, "Also write the dashboard's views of this, as one file");
}

void Grammar::addComparisonOptions(CLI::App &sub) {
  addList(sub, "--fail-on", arguments.failOn,
          "Exit 1 on: loss (default), change, cost, never, or verdicts such as exact_lost");
  addList(sub, "--only", arguments.only, "List only these changes: loss, gain, or verdicts");
  addText(sub, "--project", arguments.project, "List only changes under this folder", "FOLDER")
      ->transform(withoutLastSlash);
  addText(sub, "--function", arguments.function,
          "List only changes in functions whose name holds this", "TEXT");
  sub.add_option("--waivers", arguments.waivers,
                 "Let the losses that this file lists pass the gate")
      ->type_name("FILE");
  sub.add_option("--limit", arguments.limit,
                 "Changes to list; 0 for all (default: 30; Markdown 10; HTML 1000; others all)")
      ->type_name("N");
  sub.add_option("--max-values", arguments.maxValues,
                 "Changed values to list for a loop (default: 5)")
      ->type_name("N");
  sub.add_flag("--check", arguments.check, "Hold the changed loops' new claims against execution");
  addDepth(sub);
  addClientOptions(sub);
  addHtml(sub);
  sub.add_flag("--markdown", arguments.markdown, "Print Markdown, to paste into a review")
      ->excludes("--json");
  sub.add_flag("--csv", arguments.csv, "Print the changes as CSV")
      ->excludes("--json", "--markdown");
  sub.add_flag("--print-waivers", arguments.printWaivers,
               "Print a waiver for each change that fails the gate")
      ->excludes("--json", "--markdown", "--csv");
}

void Grammar::defineCompare() {
  CLI::App &sub = addCommand("compare", compare, "Show what changed between two runs, loop by loop",
                             "compare main my-patch --fail-on change");
  addRunNames(sub, "BASE_AND_NEW", 2)
      ->required(false)
      ->expected(1, 2)
      ->allow_extra_args()
      ->description(
          std::string(runHelp) +
          ". BASE defaults to the nearest ancestor with a run, and NEW to the latest run");
  addRepository(sub);
  addComparisonOptions(sub);
}

void Grammar::definePair() {
  CLI::App &sub =
      addCommand("pair", pair, "Run two engines by turns on this machine, and compare them",
                 "pair corpus/ --base before --engine patch --markdown");
  addText(sub, "--base", *arguments.baseOptions.mutable_engine(), "The engine to compare with",
          "NAME")
      ->required();
  addLlvmOptions(sub, "--base-llvm-option", arguments.baseOptions,
                 "As --llvm-option, for the base");
  addAnalysisOptions(sub);
  sub.add_option("--rounds", arguments.rounds,
                 "Times to time the corpus (default: until the interval is narrow)")
      ->type_name("N");
  addText(sub, "--base-commit", arguments.baseCommit, "The base run's name", "NAME")
      ->capture_default_str();
  addText(sub, "--commit", arguments.newCommit, "The new run's name", "NAME")
      ->capture_default_str();
  addComparisonOptions(sub);
}

void Grammar::defineReport() {
  CLI::App &sub = addCommand("report", report, "Show a run's precision over the whole corpus",
                             "report main --depth 2");
  addRunNames(sub, "RUN", 1);
  sub.add_option("--limit", arguments.limit, "Shapes to list for each reason (default: 3)")
      ->type_name("N");
  addHtml(sub);
  addRepository(sub);
  addDepth(sub);
  addClientOptions(sub);
}

void Grammar::defineHistory() {
  CLI::App &sub =
      addCommand("history", history, "Show a figure over commits, or when a loop's answer changed",
                 "history --loop parse.c:120");
  addRunNames(sub, "RUN", 1)
      ->required(false)
      ->description("Follow only this run and its ancestors");
  sub.add_option("--figure", arguments.figure,
                 "cost, or a total such as loops (default: exact; for a pipeline, cost)")
      ->type_name("NAME");
  addText(sub, "--function", arguments.function, "Follow the loops of this function", "NAME");
  addText(sub, "--loop", arguments.loop, "Follow the loop at FILE:LINE, or with this header or id",
          "LOOP");
  addText(sub, "--path", arguments.pathPrefix,
          "Follow the loops of modules whose path starts with this", "PREFIX");
  sub.add_flag("--values", arguments.values, "Also list commits that changed only a loop's values");
  addText(sub, "--branch", *arguments.labels.mutable_branch(), "Only runs on this branch", "NAME");
  addText(sub, "--project", arguments.project, "Count only modules under this folder, 1 or 2 deep",
          "FOLDER")
      ->transform(withoutLastSlash);
  addText(sub, "--corpus", *arguments.labels.mutable_corpus(), "Only runs of this corpus", "NAME");
  sub.add_option("--limit", arguments.limit, "The last N commits (default: 50, or 1000 for loops)")
      ->type_name("N");
  addRepository(sub);
  addClientOptions(sub);
}

void Grammar::defineStoredRuns() {
  CLI::App &showing =
      addCommand("show", show, "Print the answers of a stored run", "show main zlib/ --values");
  addRunNames(showing, "RUN", 1);
  addText(showing, "PREFIX", arguments.pathPrefix, "Only modules whose path starts with this", "");
  addValues(showing);
  addClientOptions(showing);

  CLI::App &listing =
      addCommand("runs", listRuns, "List the stored runs, newest first", "runs --limit 10");
  listing.add_option("--limit", arguments.limit, "Runs to list (default: all)")->type_name("N");
  addClientOptions(listing);

  CLI::App &extracting = addCommand("extract", extract, "Write a stored module to standard output",
                                    "extract main zlib/trees.c.bc > trees.bc");
  addRunNames(extracting, "RUN", 1);
  addText(extracting, "PATH", arguments.pathPrefix, "The module's path in the corpus", "")
      ->required();
  addDatabase(extracting);
  addServer(extracting)->excludes("--db");
  addTokenFile(extracting);

  CLI::App &deleting =
      addCommand("delete", deleteRuns, "Delete stored runs", "delete '#3' my-patch");
  addRunNames(deleting, "RUN", -1);
  addClientOptions(deleting);
}

void Grammar::defineTransfer() {
  CLI::App &exporting =
      addCommand("export", exportRun, "Write a run to one file, or its figures for another tool",
                 "export main -o main.run");
  addRunNames(exporting, "RUN", 1);
  addOutput(exporting, "-o,--output", arguments.output, "The file (default: standard output)");
  exporting
      .add_option("--format", arguments.format, "run (default), csv, lnt, bencher or bencher-v1")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"run", "csv", "lnt", "bencher", "bencher-v1"}).description(""));
  addText(exporting, "--order", arguments.order,
          "For lnt, the revision that runs sort by (default: the run's date)", "NUMBER");
  addDepth(exporting);
  addRepository(exporting);
  addDatabase(exporting);
  addServer(exporting)->excludes("--db");
  addTokenFile(exporting);

  CLI::App &importing =
      addCommand("import", importRun, "Store runs that were exported", "import main.run");
  importing.add_option("FILE", arguments.paths, "From `scevtrack export`; - for standard input")
      ->type_name("")
      ->required();
  addClientOptions(importing);
}

void Grammar::defineDashboard() {
  CLI::App &sub = addCommand("dashboard", dashboard, "Open the dashboard on a local database",
                             "dashboard --db runs.db");
  sub.add_option("--http", arguments.http,
                 std::string("HOST:PORT on loopback (default: ") + defaultHttpAddress +
                     ", or a free port)")
      ->type_name("ADDR");
  sub.add_flag("--no-browser", arguments.noBrowser, "Only print the link");
  addDatabase(sub);
}

} // namespace scevtrack::cli
