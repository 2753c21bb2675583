// The commands that analyse, and those that prepare for it.
#include "clients/cli/grammar/Grammar.h"
#include "proto/wire/Limits.h"

#include <absl/strings/ascii.h>

namespace scevtrack::cli {

void Grammar::defineAnalyze() {
  CLI::App &sub = addCommand("analyze", analyze, "Print the answers for each loop; store nothing",
                             "analyze sum.ll --values");
  addAnalysisOptions(sub);
  addValues(sub);
  addText(sub, "--function", arguments.function, "Print only this function", "NAME");
  addClientOptions(sub);
}

void Grammar::defineRun() {
  CLI::App &sub = addCommand("run", run, "Analyse a corpus and store the run", "run corpus/ --git");
  v1::RunLabels &labels = arguments.labels;
  addText(sub, "--commit", *labels.mutable_commit(), "The run's name; with --git, a revision",
          "NAME");
  sub.add_flag("--git", arguments.git, "Take the name, parent, branch and date from git");
  addRepository(sub)->each([this](const std::string &) { arguments.git = true; });
  addText(sub, "--parent", *labels.mutable_parent(), "The commit before it", "NAME");
  addText(sub, "--branch", *labels.mutable_branch(), "Its branch", "NAME");
  addText(sub, "--date", *labels.mutable_date(), "Its date, as in RFC 3339 (default: now)", "DATE");
  addText(sub, "--corpus", *labels.mutable_corpus(), "The corpus's name (default: its folder's)",
          "NAME");
  addAnalysisOptions(sub);
  addClientOptions(sub);
  sub.add_option_function<std::string>(
         "--engine-build",
         [this](const std::string &build) { arguments.options.set_engine_build(toUtf8(build)); },
         "Take only workers with this build; '' for any (default: this machine's, of an added "
         "engine)")
      ->type_name("DIGEST");
  sub.add_flag("--detach", arguments.detach, "Leave the run to the server; `resume` waits for it")
      ->needs("--server");

  for (CLI::App *other :
       {&addCommand("resume", resume, "Finish a run that was interrupted, or wait for one",
                    "resume '#12'"),
        &addCommand("cancel", cancel, "Stop a server's run; its results stay",
                    "cancel '#12' --server ci:50151")}) {
    addRunNames(*other, "RUN", 1);
    addClientOptions(*other);
  }
}

void Grammar::defineCheck() {
  CLI::App &sub = addCommand("check", runChecks, "Look for false and order-dependent answers",
                             "check corpus/ --engine llvm");
  addAnalysisOptions(sub);
  sub.get_option("PATH")->required(false);
  for (const char *name : {"--pipeline", "--verify-scev", "--meter"})
    sub.remove_option(sub.get_option(name));
  auto checks = [this] { return arguments.options.mutable_check(); };
  sub.add_option("--generate", arguments.generated, "Also check so many generated functions")
      ->type_name("N")
      ->check(CLI::Range(size_t{1}, limits::modulesInRun).description(""));
  sub.add_option_function<uint64_t>(
         "--seed", [checks](uint64_t seed) { checks()->set_seed(seed); },
         "For inputs, orders and generated functions (default: 0)")
      ->type_name("S");
  sub.add_option_function<std::vector<std::string>>(
         "--only",
         [checks](const std::vector<std::string> &names) {
           for (const std::string &name : names)
             if (v1::CheckKind kind{}; v1::CheckKind_Parse(absl::AsciiStrToUpper(name), &kind))
               checks()->add_kinds(kind);
         },
         "Only these of: execution, order, staleness")
      ->type_name("CHECK")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"execution", "order", "staleness"}).description(""));
  sub.add_option_function<uint32_t>(
         "--attempts", [checks](uint32_t attempts) { checks()->set_attempts(attempts); },
         "Executions of each function on arbitrary inputs (default: by the module's size)")
      ->type_name("N");
  addText(sub, "--commit", arguments.checkName, "The run's name", "NAME")->capture_default_str();
  sub.add_option("--limit", arguments.limit,
                 "Findings to list for each cause; 0 for all (default: 3)")
      ->type_name("N");
  addClientOptions(sub);
}

void Grammar::defineReduce() {
  CLI::App &sub =
      addCommand("reduce", reduce, "Shrink a finding, a changed loop or a crash to a lit test",
                 "reduce patch zlib/trees.c.bc --base main -o lost.ll");
  v1::Item &item = arguments.item;
  addRunNames(sub, "RUN", 1);
  addText(sub, "PATH", *item.mutable_path(), "The module's path in the corpus", "")->required();
  addText(sub, "--base", *item.mutable_base(), "Keep a change from this run", "RUN");
  addText(sub, "--function", *item.mutable_function(), "The item is in this function", "NAME");
  addText(sub, "--loop", *item.mutable_header(), "The item is the loop with this header", "NAME");
  addText(sub, "--verdict", *item.mutable_verdict(), "The change has this verdict", "VERDICT")
      ->needs("--base");
  addText(sub, "--cause", *item.mutable_cause(), "The finding has this cause", "TEXT")
      ->excludes("--base");
  addOutput(sub, "-o,--output", arguments.output, "The test (default: standard output)");
  sub.add_option("--llvm-tools", arguments.llvmTools,
                 "The folder with opt and llvm-reduce (default: the engine's)")
      ->type_name("DIR");
  addDatabase(sub);
  addServer(sub)->excludes("--db");
  addTokenFile(sub);
}

void Grammar::defineEngine() {
  CLI::App *group = app.add_subcommand("engine", "Add, list and remove LLVM builds as engines");
  group->require_subcommand(1);
  v1::Engine &engine = arguments.engine;
  auto addName = [&](CLI::App &sub) {
    addText(sub, "NAME", *engine.mutable_name(), "The engine", "")->required();
  };
  constexpr const char *snapshotHelp = "Keep this LLVM as it is now, as an engine of this name";

  CLI::App &adding = addCommand("add", cli::addEngine, "Compile the adapter against an LLVM build",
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

void Grammar::defineCorpus() {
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

} // namespace scevtrack::cli
