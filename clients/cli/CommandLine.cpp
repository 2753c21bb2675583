#include "clients/cli/CommandLine.h"

#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "proto/wire/Meters.h"
#include "worker/host/Engines.h"

#include <CLI/CLI.hpp>

#include <ranges>

namespace scevtrack::cli {
namespace {

constexpr const char *runHelp =
    "A commit or a git revision, COMMIT@ENGINE, or '#ID' from `scevtrack runs`";

class Grammar {
public:
  explicit Grammar(Arguments &arguments) : arguments(arguments) {
    app.set_version_flag("--version", "scevtrack " SCEVTRACK_VERSION);
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(28);
    app.footer("Exit status: 0 success, 1 a regression or a finding, 2 bad usage or input,\n"
               "3 the service itself failed.");
    defineAnalyze();
    defineRun();
    defineCompare();
    definePair();
    defineReport();
    defineHistory();
    defineStoredRuns();
    defineEngine();
    defineCorpus();
    defineServe();
  }

  CLI::App app{"Tracks the precision and cost of scalar evolution over LLVM IR.", "scevtrack"};
  Command command = nullptr;

private:
  CLI::App &addCommand(const char *name, Command action, const char *summary, const char *example,
                       CLI::App *group = nullptr) {
    CLI::App &sub = *(group ? *group : app).add_subcommand(name, summary);
    sub.callback([this, action] { command = action; });
    sub.footer(std::string("Example:\n  scevtrack ") + example);
    return sub;
  }

  /// For text that goes into a message of the API, which takes UTF-8 alone.
  template <class Target>
  static CLI::Option *addText(CLI::App &sub, const char *name, Target &target,
                              const std::string &help, const char *placeholder) {
    return sub.add_option(name, target, help)->type_name(placeholder)->transform(toUtf8);
  }

  static CLI::Option *addList(CLI::App &sub, const char *name, std::vector<std::string> &target,
                              const char *help) {
    return addText(sub, name, target, help, "VERDICT")->delimiter(',')->allow_extra_args(false);
  }

  void addDatabase(CLI::App &sub) {
    sub.add_option("--db", arguments.database, "The database (default: in $SCEVTRACK_HOME)")
        ->type_name("FILE");
  }

  CLI::Option *addServer(CLI::App &sub) {
    return sub.add_option("--server", arguments.server, "A running `scevtrack serve`")
        ->type_name("ADDR");
  }

  void addTokenFile(CLI::App &sub) {
    sub.add_option("--token-file", arguments.tokenFile,
                   "The server's token (default: in $SCEVTRACK_HOME)")
        ->type_name("FILE");
  }

  void addJobs(CLI::App &sub, const char *help, unsigned least = 1) {
    sub.add_option("-j,--jobs", arguments.jobs, help)
        ->type_name("N")
        ->check(CLI::Range(least, limits::jobs).description(""));
  }

  void addEngine(CLI::App &sub, const std::string &help) {
    addText(sub, "--engine", *arguments.options.mutable_engine(), help, "NAME");
  }

  void addClientOptions(CLI::App &sub) {
    sub.add_flag("--json", arguments.json, "Print JSON");
    addDatabase(sub);
    addServer(sub)->excludes("--db");
    addTokenFile(sub);
  }

  static void addLlvmOptions(CLI::App &sub, const char *name, v1::Options &options,
                             const char *help) {
    sub.add_option_function<std::vector<std::string>>(
           name,
           [&](const std::vector<std::string> &words) {
             for (const std::string &word : words)
               options.add_llvm_options(toUtf8(word));
           },
           help)
        ->type_name("OPTION")
        ->allow_extra_args(false);
  }

  CLI::Option *addRepository(CLI::App &sub) {
    return sub
        .add_option("--repo", arguments.repository, "The git repository (default: this folder's)")
        ->type_name("DIR");
  }

  void addDepth(CLI::App &sub) {
    sub.add_option("--depth", arguments.projectDepth,
                   "Leading folders that name a project (default: 1)")
        ->type_name("N");
  }

  void addAnalysisOptions(CLI::App &sub) {
    v1::Options &options = arguments.options;
    sub.add_option("PATH", arguments.paths,
                   "IR, bitcode, LTO objects, archives or folders; - for standard input")
        ->type_name("")
        ->required()
        ->check([](const std::string &path) { return path.empty() ? "a path is empty" : ""; });
    addEngine(sub, std::string("The engine (default: ") + host::defaultEngine + ')');
    sub.add_option_function<std::string>(
           "--passes", [&](const std::string &passes) { options.set_passes(toUtf8(passes)); },
           "Prepare the IR as `opt -passes` does; '' for none (default: mem2reg)")
        ->type_name("PIPELINE");
    addText(sub, "--pipeline", *options.mutable_pipeline(),
            "Measure these passes, such as 'default<O3>', instead of the queries", "PIPELINE");
    sub.add_flag_callback(
        "--verify-scev", [&] { options.set_verify_scev(true); },
        "Verify ScalarEvolution between the passes of --pipeline");
    addLlvmOptions(sub, "--llvm-option", options,
                   "Pass an option to the engine's LLVM; may be repeated");
    addText(sub, "--meter", *options.mutable_meter(),
            "counter, callgrind or time (default: counter if granted, or time)", "METER");
    addJobs(sub, "Modules to analyse at once (default: all cores)");
    sub.add_option_function<double>(
           "--timeout", [&](double seconds) { options.set_timeout_seconds(seconds); },
           "For one module (default: 60, and 2 more for each MiB)")
        ->type_name("SECONDS");
    sub.add_option_function<uint32_t>(
           "--memory-limit", [&](uint32_t mebibytes) { options.set_memory_limit_mib(mebibytes); },
           "For the worker process (default: 8192)")
        ->type_name("MIB");
  }

  void addValues(CLI::App &sub) {
    sub.add_flag("--values", arguments.values, "Also print each value's expression and ranges");
  }

  CLI::Option *addRunNames(CLI::App &sub, const char *name, int count) {
    addEngine(sub, "Only runs of this engine, as if @NAME followed each commit");
    return addText(sub, name, arguments.runs, runHelp, "")
        ->check([](const std::string &run) {
          return run.empty() || run.starts_with('@') ? "a run's name lacks its commit" : "";
        })
        ->required()
        ->expected(count)
        ->allow_extra_args(count < 0);
  }

  void defineAnalyze() {
    CLI::App &sub = addCommand("analyze", analyze, "Print the answers for each loop; store nothing",
                               "analyze sum.ll --values");
    addAnalysisOptions(sub);
    addValues(sub);
    addText(sub, "--function", arguments.function, "Print only this function", "NAME");
    addClientOptions(sub);
  }

  void defineRun() {
    CLI::App &sub =
        addCommand("run", run, "Analyse a corpus and store the run", "run corpus/ --git");
    v1::RunLabels &labels = arguments.labels;
    addText(sub, "--commit", *labels.mutable_commit(), "The run's name; with --git, a revision",
            "NAME");
    sub.add_flag("--git", arguments.git, "Take the name, parent, branch and date from git");
    addRepository(sub)->each([this](const std::string &) { arguments.git = true; });
    addText(sub, "--parent", *labels.mutable_parent(), "The commit before it", "NAME");
    addText(sub, "--branch", *labels.mutable_branch(), "Its branch", "NAME");
    addText(sub, "--date", *labels.mutable_date(), "Its date, as in RFC 3339 (default: now)",
            "DATE");
    addText(sub, "--corpus", *labels.mutable_corpus(), "The corpus's name (default: its folder's)",
            "NAME");
    addAnalysisOptions(sub);
    addClientOptions(sub);
  }

  void addComparisonOptions(CLI::App &sub) {
    addList(sub, "--fail-on", arguments.failOn,
            "Exit 1 on: loss (default), change, cost, never, or verdicts such as exact_lost");
    addList(sub, "--only", arguments.only, "List only these changes: loss, gain, or verdicts");
    sub.add_option("--limit", arguments.limit,
                   "Changes to list; 0 for all (default: 30, or all as JSON)")
        ->type_name("N");
    sub.add_option("--max-values", arguments.maxValues,
                   "Changed values to list for a loop (default: 5)")
        ->type_name("N");
    addDepth(sub);
    addClientOptions(sub);
    sub.add_flag("--markdown", arguments.markdown, "Print Markdown, to paste into a review")
        ->excludes("--json");
  }

  void defineCompare() {
    CLI::App &sub =
        addCommand("compare", compare, "Show what changed between two runs, loop by loop",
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

  void definePair() {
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

  void defineHistory() {
    CLI::App &sub = addCommand("history", history,
                               "Show a figure over commits, or when a loop's answer changed",
                               "history --loop parse.c:120");
    addRunNames(sub, "RUN", 1)
        ->required(false)
        ->description("Follow only this run and its ancestors");
    sub.add_option("--figure", arguments.figure,
                   "cost, or a total such as loops (default: exact; for a pipeline, cost)")
        ->type_name("NAME");
    addText(sub, "--function", arguments.function, "Follow the loops of this function", "NAME");
    addText(sub, "--loop", arguments.loop,
            "Follow the loop at FILE:LINE, or with this header or id", "LOOP");
    addText(sub, "--path", arguments.pathPrefix,
            "Follow the loops of modules whose path starts with this", "PREFIX");
    sub.add_flag("--values", arguments.values,
                 "Also list commits that changed only a loop's values");
    addText(sub, "--branch", *arguments.labels.mutable_branch(), "Only runs on this branch",
            "NAME");
    addText(sub, "--corpus", *arguments.labels.mutable_corpus(), "Only runs of this corpus",
            "NAME");
    sub.add_option("--limit", arguments.limit,
                   "The last N commits (default: 50, or 1000 for loops)")
        ->type_name("N");
    addRepository(sub);
    addClientOptions(sub);
  }

  void defineEngine() {
    CLI::App *group = app.add_subcommand("engine", "Add, list and remove LLVM builds as engines");
    group->require_subcommand(1);
    v1::Engine &engine = arguments.engine;
    auto addName = [&](CLI::App &sub) {
      addText(sub, "NAME", *engine.mutable_name(), "The engine", "")->required();
    };
    constexpr const char *snapshotHelp = "Keep this LLVM as it is now, as an engine of this name";

    CLI::App &adding =
        addCommand("add", cli::addEngine, "Compile the adapter against an LLVM build",
                   "engine add patch --llvm-config build/bin/llvm-config", group);
    addName(adding);
    adding
        .add_option("--llvm-config", *engine.mutable_llvm_config(),
                    "Of LLVM 16 or newer, installed or in its build tree")
        ->type_name("PATH")
        ->required();
    addText(adding, "--snapshot", arguments.snapshot, snapshotHelp, "NAME");
    adding.add_flag_callback(
        "--static", [&] { engine.set_link_static(true); },
        "Link LLVM's static libraries even if it has a shared one");
    adding.add_option("--compiler", arguments.compiler, "The C++ compiler (default: $CXX, or c++)")
        ->type_name("PATH");

    CLI::App &freezing =
        addCommand("snapshot", freezeEngine, "Keep an added engine's LLVM as it is now",
                   "engine snapshot patch before", group);
    addName(freezing);
    addText(freezing, "SNAPSHOT", arguments.snapshot, "The new engine", "")->required();
    CLI::App &listing = addCommand("list", listEngines, "List the engines", "engine list", group);
    addName(addCommand("remove", removeEngine, "Remove an added engine; its runs stay",
                       "engine remove patch", group));
    for (CLI::App *sub : {&adding, &freezing, &listing})
      sub->add_flag("--json", arguments.json, "Print JSON");
  }

  void defineCorpus() {
    CLI::App &sub = addCommand("corpus", buildCorpus, "Compile your own program into a corpus",
                               "corpus build/compile_commands.json -o corpus");
    sub.add_option("DATABASE", arguments.paths, "A compile_commands.json, or its folder")
        ->type_name("")
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    sub.add_option("-o,--output", arguments.output, "The folder to fill")
        ->type_name("DIR")
        ->required();
    sub.add_option("--stage", arguments.stage,
                   "raw: before any pass; late: after -O2 without vectorising or unrolling")
        ->type_name("STAGE")
        ->capture_default_str()
        ->check(CLI::IsMember({"raw", "late"}).description(""));
    sub.add_option("--root", arguments.root,
                   "What paths are relative to (default: the git work tree)")
        ->type_name("DIR");
    sub.add_option("--compiler", arguments.compiler,
                   "The clang to use (default: the entry's, or one in PATH)")
        ->type_name("PATH");
    addJobs(sub, "Files to compile at once (default: all cores)");
  }

  void defineReport() {
    CLI::App &sub = addCommand("report", report, "Show a run's precision over the whole corpus",
                               "report main --depth 2");
    addRunNames(sub, "RUN", 1);
    addDepth(sub);
    addClientOptions(sub);
  }

  void defineStoredRuns() {
    CLI::App &showing =
        addCommand("show", show, "Print the answers of a stored run", "show main zlib/ --values");
    addRunNames(showing, "RUN", 1);
    addText(showing, "PREFIX", arguments.pathPrefix, "Only modules whose path starts with this",
            "");
    addValues(showing);
    addClientOptions(showing);

    CLI::App &listing =
        addCommand("runs", listRuns, "List the stored runs, newest first", "runs --limit 10");
    listing.add_option("--limit", arguments.limit, "Runs to list (default: all)")->type_name("N");
    addClientOptions(listing);

    CLI::App &extracting =
        addCommand("extract", extract, "Write a stored module to standard output",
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

  void defineServe() {
    CLI::App &serving = addCommand("serve", serve, "Serve the gRPC API", "serve --db team.db");
    serving.add_option("--listen", arguments.listen, "HOST:PORT on loopback, or unix:PATH")
        ->type_name("ADDR")
        ->capture_default_str();
    addJobs(serving,
            "Modules to analyse at once; 0 leaves all to other workers (default: all cores)", 0);
    addDatabase(serving);
    addTokenFile(serving);

    CLI::App &working = addCommand("worker", work, "Analyse modules for a server",
                                   "worker --server 127.0.0.1:50151");
    addServer(working)->required();
    addEngine(working, std::string("The engine to offer (default: ") + host::defaultEngine + ')');
    addText(working, "--meter", *arguments.options.mutable_meter(),
            "callgrind, to offer that meter instead of the others", "METER")
        ->check(CLI::IsMember(std::vector<std::string>(meters::all.begin(), meters::all.end()))
                    .description(""));
    addJobs(working, "Modules to analyse at once (default: all cores)");
    addTokenFile(working);
  }

  Arguments &arguments;
};

} // namespace

std::variant<Command, ExitStatus> parseCommandLine(std::span<char *> words, Arguments &arguments) {
  // CLI11 takes the words in reverse. It would read "--passes=" as lacking a value, and take the
  // next word for it.
  std::vector<std::string> reversed;
  for (std::string_view word : words.subspan(1) | std::views::reverse) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      reversed.emplace_back();
      word.remove_suffix(1);
    }
    reversed.emplace_back(word);
  }

  Grammar grammar(arguments);
  try {
    grammar.app.parse(reversed);
  } catch (const CLI::Success &request) {
    grammar.app.exit(request);
    return Success;
  } catch (const CLI::ParseError &error) {
    auto chosen = grammar.app.get_subcommands();
    printNote(fmt::format("{}\nSee `scevtrack {}--help`.", error.what(),
                          chosen.empty() ? "" : chosen[0]->get_name() + ' '));
    return BadInput;
  }
  if (!grammar.command) {
    fmt::print(stderr, "{}", grammar.app.help());
    return BadInput;
  }

  arguments.options.set_jobs(arguments.jobs.value_or(0));
  if (const std::string &engine = arguments.options.engine(); !engine.empty())
    for (std::string &name : arguments.runs)
      if (!name.starts_with('#') && name.find('@') == std::string::npos)
        name += '@' + engine;
  return grammar.command;
}

} // namespace scevtrack::cli
