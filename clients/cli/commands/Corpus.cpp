// The `corpus` command: one module for each C or C++ file that a build compiles.
#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/input/CompileCommands.h"
#include "clients/cli/input/Discovery.h"
#include "clients/cli/input/Git.h"
#include "clients/cli/output/Progress.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <set>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

/// Lists the files that the last build wrote, which are the only ones that the next may delete.
constexpr const char *manifestName = ".scevtrack-corpus";

bool isCOrCxx(const fs::path &source) {
  static const std::set<std::string> extensions{".c",   ".cc",  ".cp", ".cpp",
                                                ".cxx", ".c++", ".m",  ".mm"};
  return extensions.contains(absl::AsciiStrToLower(source.extension().string()));
}

std::string defaultClang() {
  for (const char *name : {"clang-22", "clang"})
    if (std::optional<fs::path> found = host::findProgram(name))
      return *found;
  throw Error(Error::FailedPrecondition, "there is no clang in PATH; name one with --compiler");
}

/// Modules are matched by their paths, so the root must stay put when files come and go.
fs::path rootOf(const Arguments &arguments, const fs::path &database,
                const std::vector<Compilation> &compilations) {
  if (!arguments.root.empty())
    return fs::weakly_canonical(fs::absolute(arguments.root));
  fs::path common = fs::canonical(database).parent_path();
  for (const Compilation &compilation : compilations)
    common = commonFolder(common, compilation.source);
  for (const fs::path &folder : {common, compilations.front().source.parent_path()})
    if (std::optional<fs::path> tree = workTreeOf(folder))
      return *tree;
  return common;
}

/// By the path of the module. A file that is compiled again in another way gets a number.
std::map<std::string, Compilation> nameModules(const std::vector<Compilation> &compilations,
                                               const fs::path &root) {
  std::map<std::string, Compilation> modules;
  for (const Compilation &compilation : compilations) {
    fs::path relative = compilation.source.lexically_relative(root);
    std::string stem =
        *relative.begin() == ".." ? "external" / compilation.source.relative_path() : relative;
    for (int number = 1;; ++number) {
      auto [entry, isNew] = modules.try_emplace(
          number == 1 ? stem + ".bc" : fmt::format("{}.{}.bc", stem, number), compilation);
      if (isNew || portableOptionsOf(entry->second) == portableOptionsOf(compilation))
        break;
    }
  }
  return modules;
}

/// Drops the options that clang's complaints name as unknown, as some of GCC's are.
bool dropRejected(std::vector<std::string> &options, const std::string &complaints) {
  return std::erase_if(options, [&](const std::string &option) {
           return std::ranges::any_of(
               std::array{"unknown argument: '", "unknown argument '", "unsupported option '"},
               [&](const char *lead) {
                 return complaints.find(lead + option + '\'') != std::string::npos;
               });
         }) > 0;
}

/// Returns the compiler's complaint, if it fails.
std::optional<std::string> compile(const Arguments &arguments, const Compilation &compilation,
                                   const fs::path &root, const fs::path &output) {
  std::optional<std::string> own = clangOf(compilation);
  std::string compiler = arguments.compiler.empty() ? own ? *own : defaultClang()
                         : arguments.compiler.find('/') == std::string::npos
                             ? arguments.compiler
                             : fs::absolute(arguments.compiler).string();
  std::vector<std::string> options = portableOptionsOf(compilation);
  if (arguments.stage == "raw")
    options.insert(options.end(),
                   {"-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"});
  else
    options.insert(options.end(),
                   {"-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"});
  // Without the checkout's own place in it, an unchanged file gives the same module everywhere.
  options.insert(options.end(),
                 {"-w", "-gline-tables-only", "-fno-discard-value-names",
                  "-ffile-prefix-map=" + (root / "").string() + '=', "-fdebug-compilation-dir=.",
                  "-c", "-emit-llvm", "-o", output, compilation.source});
  fs::create_directories(output.parent_path());
  while (true) {
    host::Command command{compiler};
    command.folder = compilation.command.folder;
    command.words.insert(command.words.end(), options.begin(), options.end());
    host::Finished finished = host::execute(command);
    if (finished.status == 0)
      return std::nullopt;
    if (!dropRejected(options, finished.errors))
      return finished.errors;
  }
}

/// Deletes what the last build wrote, so that no module outlives its source or a failed compile.
void claimFolder(const fs::path &folder, const std::map<std::string, Compilation> &modules) {
  host::makePrivateFolder(folder);
  fs::path manifest = folder / manifestName;
  if (exists(manifest)) {
    for (const auto &line : absl::StrSplit(host::readFile(manifest), '\0', absl::SkipEmpty()))
      if (fs::path old = fs::path(std::string(line)).lexically_normal();
          old.extension() == ".bc" && old.is_relative() && *old.begin() != "..")
        fs::remove(folder / old);
  }
  std::string names;
  for (const auto &[name, compilation] : modules)
    names += name + '\0';
  host::writeFile(manifest, names);
}

} // namespace

ExitStatus buildCorpus(const Arguments &arguments) {
  fs::path database = arguments.paths[0];
  if (is_directory(database))
    database /= "compile_commands.json";
  std::vector<Compilation> compilations = readCompileCommands(database);
  if (size_t others = std::erase_if(compilations,
                                    [](const Compilation &each) { return !isCOrCxx(each.source); }))
    printNote(fmt::format("skipped {} in other languages than C and C++", counted(others, "file")));
  if (compilations.empty())
    throw Error(Error::NotFound, "{} lists no C or C++ file", database.string());

  fs::path root = rootOf(arguments, database, compilations);
  fs::path folder = fs::absolute(arguments.output);
  std::map<std::string, Compilation> modules = nameModules(compilations, root);
  claimFolder(folder, modules);

  std::mutex mutex;
  Progress progress;
  size_t done = 0;
  size_t failed = 0;
  tbb::global_control jobs(tbb::global_control::max_allowed_parallelism, jobsOf(arguments));
  tbb::parallel_for_each(modules, [&](const auto &module) {
    std::optional<std::string> complaint =
        compile(arguments, module.second, root, folder / module.first);
    std::scoped_lock lock(mutex);
    if (complaint) {
      ++failed;
      progress.clear();
      printNote(inert(module.second.source.string()) + " does not compile:\n" + *complaint);
    }
    progress.show("Compiling", ++done, modules.size());
  });
  progress.clear();
  printLine("Wrote {} to {}{}", counted(done - failed, "module"), arguments.output,
            failed > 0 ? fmt::format("; {} failed", grouped(failed)) : "");
  return failed > 0 ? BadInput : Success;
}

} // namespace scevtrack::cli
