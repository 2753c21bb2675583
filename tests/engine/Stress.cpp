// The long checks of an engine, of which CI runs only a share. See docs/testing.md.
#include "tests/engine/Harness.h"
#include "tests/engine/Model.h"
#include "worker/check/Oracle.h"
#include "worker/check/generate/Generator.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

#include <map>
#include <mutex>

using namespace scevtrack;

namespace {

struct Options {
  std::vector<std::string> files;
  uint64_t firstSeed = 0;
  uint64_t modules = 0;
  check::Effort effort{48};
  unsigned edits = 0;
  bool llvm = false;
  bool order = false;
  bool print = false;
};

class Session {
public:
  explicit Session(const Options &options) : options(options) {}

  void check(const std::string &name, const std::string &content, uint64_t seed) {
    std::string error = harness::forEachSubject(content, [&](adapter::Subject &subject) {
      std::string where = name + ": @" + subject.function.getName().str();
      if (options.edits > 0)
        edit(where, subject, seed);
      else if (options.order)
        report(where, harness::findOrderDependence(subject));
      else
        execute(where, subject, seed);
      std::scoped_lock lock(mutex);
      ++functions;
      loops += subject.loops.size();
    });
    report(name, error);
  }

  int conclude() const {
    fmt::print("{} functions with {} loops: {} findings\n", functions, loops, findings);
    if (options.edits > 0)
      fmt::print("{} edits; {} results outlived theirs and were checked\n", edits, survivors);
    else if (!options.order)
      fmt::print("{} loops entered by {} defined executions, {} of them under the conditions of a "
                 "predicated count; {} with an exact count\n",
                 entered, executions, predicated, exact);
    for (const auto &[rule, count] : enteredByRule)
      fmt::print("{:9} entered with a count by {}\n", count, rule);
    return findings > 0;
  }

private:
  void edit(const std::string &where, adapter::Subject &subject, uint64_t seed) {
    harness::EditReport outcome = harness::editAtRandom(subject, seed, options.edits);
    report(where, outcome.finding);
    std::scoped_lock lock(mutex);
    edits += outcome.edits;
    survivors += outcome.survivors;
  }

  void execute(const std::string &where, adapter::Subject &subject, uint64_t seed) {
    check::Claims claims = check::askEngine(
        options.llvm ? adapter::analyseWithLlvm : adapter::analyseNatively, subject);
    check::Verdict verdict = check::judge(subject, claims, seed, options.effort);
    report(where, harness::findingsIn(verdict, claims));
    std::scoped_lock lock(mutex);
    entered += verdict.checkedLoops();
    predicated += verdict.predicated.count();
    executions += verdict.executions;
    for (auto [loop, coverage] : llvm::zip(claims.answers.loops, verdict.coverage)) {
      exact += loop.counts.exact != answers::noNode;
      if (!loop.rule.empty() && coverage == answers::Coverage::Checked)
        ++enteredByRule[loop.rule];
    }
  }

  void report(const std::string &where, const std::string &finding) {
    if (finding.empty())
      return;
    std::scoped_lock lock(mutex);
    ++findings;
    fmt::print("{}: {}\n", where, finding);
    std::fflush(stdout);
  }

  const Options &options;
  std::mutex mutex;
  size_t functions = 0;
  size_t loops = 0;
  size_t findings = 0;
  size_t edits = 0;
  size_t survivors = 0;
  size_t entered = 0;
  size_t predicated = 0;
  size_t executions = 0;
  size_t exact = 0;
  std::map<std::string, size_t> enteredByRule;
};

} // namespace

int main(int argc, char **argv) try {
  Options options;
  CLI::App app("Holds an engine's claims against execution, other orders of asking, or edits.");
  app.add_option("FILE", options.files, "Modules to check")->check(CLI::ExistingFile);
  app.add_option("--generate", options.modules, "Also check this many generated modules");
  app.add_option("--seed", options.firstSeed, "The seed of the first");
  app.add_option("--steering", options.effort.steering, "Steps to spend on entering each loop");
  app.add_option("--attempts", options.effort.attempts, "Executions of each function")
      ->capture_default_str();
  app.add_flag("--print", options.print, "Only print the module of --seed");
  CLI::Option *llvm =
      app.add_flag("--llvm", options.llvm, "Check LLVM's engine instead of the native one");
  app.add_flag("--order", options.order, "Look for order dependence instead of false claims")
      ->excludes(llvm);
  app.add_option("--edits", options.edits,
                 "Look for stale answers instead, with this many edits of each function")
      ->excludes(llvm);
  CLI11_PARSE(app, argc, argv);
  if (options.print) {
    fmt::print("{}", check::generateModule(options.firstSeed));
    return 0;
  }

  Session session(options);
  tbb::parallel_for(size_t{0}, options.files.size(), [&](size_t index) {
    session.check(options.files[index], harness::readFile(options.files[index]), options.firstSeed);
  });
  tbb::parallel_for(options.firstSeed, options.firstSeed + options.modules, [&](uint64_t seed) {
    session.check(fmt::format("seed {}", seed), check::generateModule(seed), seed);
  });
  return session.conclude();
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
