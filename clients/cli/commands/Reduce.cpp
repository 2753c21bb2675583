#include "clients/cli/Client.h"
#include "clients/cli/Interrupt.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Progress.h"
#include "clients/cli/output/Text.h"
#include "clients/cli/reduce/LitTest.h"
#include "clients/cli/reduce/Shrinking.h"
#include "proto/answers/Answers.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <absl/cleanup/cleanup.h>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

size_t linesOf(const std::string &text) { return std::ranges::count(text, '\n'); }

class Prober {
public:
  Prober(Client &client, const v1::Item &item)
      : client(client), context(client.newContext()), stream(client.stub().Probe(context.get())) {
    v1::ProbeRequest request;
    *request.mutable_item() = item;
    latest = ask(request);
  }
  Prober(const Prober &) = delete;
  ~Prober() { context->TryCancel(); }

  bool holdsOf(const std::string &module) {
    v1::ProbeRequest request;
    request.set_content(module);
    v1::Witness witness = ask(request);
    if (witness.holds())
      latest = witness;
    return witness.holds();
  }

  /// Of the last module of which it held.
  v1::Witness latest;

private:
  v1::Witness ask(const v1::ProbeRequest &request) {
    v1::Witness witness;
    if (!stream->Write(request) || !stream->Read(&witness)) {
      client.check(stream->Finish());
      throw Error(Error::Unavailable, "the server has ended the reduction");
    }
    return witness;
  }

  Client &client;
  std::unique_ptr<grpc::ClientContext> context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ProbeRequest, v1::Witness>> stream;
};

/// A module, of which the item holds, and the steps that tidy it.
class Specimen {
public:
  Specimen(std::string module, Prober &prober, const Tools &tools, const fs::path &scratch)
      : text(std::move(module)), prober(prober), tools(tools), file(scratch / "module") {}

  /// Keeps a program's output if the item holds of that too. Returns whether it does.
  bool tryRunning(const char *program, std::vector<std::string> arguments) {
    host::writeFile(file, text);
    arguments.insert(arguments.end(), {"-S", "-o", "-", file});
    host::Finished result = host::execute(tools.command(program, arguments));
    bool holds = result.status == 0 && prober.holdsOf(result.output + '\n');
    if (holds)
      text = result.output + '\n';
    return holds;
  }

  void tryShortening(const std::string &passes) {
    std::string before = text;
    if (tryRunning("opt", {"-passes=" + passes}) && linesOf(text) >= linesOf(before))
      text = before;
  }

  /// Of the line that starts so.
  void tryDropping(const std::string &start) {
    size_t at = text.find('\n' + start);
    if (at == std::string::npos)
      return;
    if (std::string rest = std::string(text).erase(at, text.find('\n', at + 1) - at);
        prober.holdsOf(rest))
      text = rest;
  }

  std::string text;

private:
  Prober &prober;
  const Tools &tools;
  fs::path file;
};

v1::Run findRun(Client &client, const std::string &name) {
  v1::RunRequest request;
  request.set_run(client.runName(name));
  return client.call(&Client::Stub::GetRun, request);
}

std::string shrinkModule(const std::string &module, Prober &prober, const v1::Options &options,
                         const Tools &tools, const fs::path &scratch) {
  const std::string function = prober.latest.function();
  Specimen specimen(module, prober, tools, scratch);
  // The whole of a huge module takes seconds to print and to analyse.
  if (function.empty() || !specimen.tryRunning("llvm-extract", {"--func=" + function})) {
    if (!prober.holdsOf(module))
      throw Error(Error::FailedPrecondition,
                  "the stored module no longer shows it; has the engine changed?");
    if (!specimen.tryRunning("opt", {"-passes=verify"}))
      throw Error(
          Error::FailedPrecondition,
          "{} cannot read the module, or what it writes no longer shows it; try --llvm-tools",
          (tools.folder / "opt").string());
  }
  specimen.tryRunning("opt", {"-passes=verify", "-strip-debug"});
  if (options.passes() == answers::defaultPasses)
    specimen.tryRunning(
        "opt", {"-passes=forceattrs,function(mem2reg)", "-force-remove-attribute=optnone"});

  Progress progress;
  size_t tried = 0;
  size_t lines = 0;
  auto isInteresting = [&](const std::string &candidate) {
    bool holds = prober.holdsOf(candidate);
    lines = holds ? linesOf(candidate) : lines;
    progress.show(
        fmt::format("Reducing: {} after {}", counted(lines, "line"), counted(++tried, "attempt")));
    return holds;
  };
  // The reducer removes things in runs, and can get stuck where a pass would not.
  for (size_t before = SIZE_MAX; linesOf(specimen.text) < before && !interrupted();) {
    before = linesOf(specimen.text);
    specimen.text = shrink(tools, scratch, specimen.text, isInteresting);
    specimen.tryRunning("opt", {"-passes=verify"});
    size_t shrunk = linesOf(specimen.text);
    for (const char *passes : {"adce", "instsimplify", "simplifycfg"})
      specimen.tryShortening(passes);
    if (linesOf(specimen.text) == shrunk)
      break;
  }
  for (const char *start : {"target triple", "target datalayout"})
    specimen.tryDropping(start);
  specimen.tryRunning("opt", {"-passes=strip-dead-prototypes,strip,function(instnamer)"});
  // The witness is that of the last module asked about.
  prober.holdsOf(specimen.text);
  return specimen.text;
}

} // namespace

ExitStatus reduce(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::Item item = arguments.item;
  std::vector<v1::Run> runs{findRun(client, arguments.runs[0])};
  item.set_run(idOf(runs[0]));
  if (!item.base().empty())
    item.set_base(idOf(runs.emplace_back(findRun(client, item.base()))));
  Prober prober(client, item);

  // Every engine must read what the reducer writes. The test is for the newest LLVM that is under
  // test.
  std::vector<std::pair<Tools, v1::Options>> sides;
  sides.reserve(runs.size());
  for (const v1::Run &run : runs)
    sides.emplace_back(arguments.llvmTools.empty() ? Tools::of(run.options().engine())
                                                   : Tools::in(arguments.llvmTools),
                       run.options());
  const Tools &oldest = std::ranges::min_element(sides, {}, [](const auto &side) {
                          return side.first.version;
                        })->first;
  const auto &[tools, options] = *std::ranges::max_element(sides, {}, [](const auto &side) {
    return std::pair(side.second.engine() != "native", side.first.version);
  });

  std::string pattern = fs::temp_directory_path() / "scevtrack-reduce-XXXXXX";
  if (!mkdtemp(pattern.data()))
    throw Error(Error::FailedPrecondition, "cannot make a folder like {}", pattern);
  absl::Cleanup removeScratch = [&] {
    std::error_code ignored;
    fs::remove_all(pattern, ignored);
  };
  v1::ModuleRequest wanted;
  wanted.set_run(item.run());
  wanted.set_path(item.path());
  deferInterrupts();
  std::string module = shrinkModule(client.call(&Client::Stub::GetModule, wanted).content(), prober,
                                    options, oldest, pattern);

  v1::Witness witness = prober.latest;
  if (runs.size() == 2)
    witness.add_description(
        fmt::format("(base is {}{}; new is {}{})", runs[1].analyst().engine_version(),
                    describeOptions(runs[1].options()), runs[0].analyst().engine_version(),
                    describeOptions(runs[0].options())));
  std::string test = writeLitTest(module, witness, options, tools, pattern);
  if (arguments.output.empty()) {
    fmt::print("{}", test);
  } else {
    host::writeFile(arguments.output, test);
    printLine("Wrote {}: {}", arguments.output, counted(linesOf(test), "line"));
  }
  return interrupted() ? Interrupted : Success;
}

} // namespace scevtrack::cli
