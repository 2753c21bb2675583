#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/commands/Submission.h"
#include "clients/cli/commands/Tally.h"
#include "clients/cli/input/Unpacking.h"
#include "clients/cli/output/Progress.h"
#include "clients/cli/output/Text.h"

#include <future>

namespace scevtrack::cli {
namespace {

using Stream = grpc::ClientReaderWriter<v1::AnalyzeRequest, v1::ModuleResult>;

/// `expected` starts as the number of files, and is corrected as archives are opened.
void sendModules(Stream &stream, const Arguments &arguments, const Corpus &corpus,
                 std::atomic<size_t> &expected) {
  v1::AnalyzeRequest request;
  *request.mutable_options() = optionsOf(arguments);
  request.set_values(arguments.values);
  bool open = stream.Write(request);
  request.Clear();
  for (const InputFile &file : corpus.files) {
    if (!open)
      return;
    readModules(file, [&](v1::ModuleEntry entry, std::string content) {
      ++expected;
      *request.mutable_module() = std::move(entry);
      request.set_content(std::move(content));
      open = open && stream.Write(request);
    });
    --expected;
  }
  stream.WritesDone();
}

/// Returns whether the module has the function.
bool keepOnly(const std::string &name, v1::ModuleResult &module) {
  auto keep = [&](auto &functions) {
    functions.erase(std::remove_if(functions.begin(), functions.end(),
                                   [&](const auto &function) { return function.name() != name; }),
                    functions.end());
    return !functions.empty();
  };
  return module.has_pipeline() ? keep(*module.mutable_pipeline()->mutable_functions())
                               : keep(*module.mutable_functions());
}

} // namespace

ExitStatus analyze(const Arguments &arguments) {
  Corpus corpus = findCorpus(arguments);
  Client client(arguments, Client::Storage::None);
  auto context = client.newContext();
  std::unique_ptr<Stream> stream = client.stub().Analyze(context.get());
  std::atomic<size_t> expected = corpus.files.size();
  auto cancelOnError = [&](auto work) {
    try {
      work();
    } catch (...) {
      context->TryCancel();
      throw;
    }
  };
  std::future<void> sender = std::async(std::launch::async, [&] {
    cancelOnError([&] { sendModules(*stream, arguments, corpus, expected); });
  });

  Tally tally;
  bool found = arguments.function.empty();
  cancelOnError([&] {
    Progress progress;
    size_t done = 0;
    for (v1::ModuleResult module; stream->Read(&module);) {
      progress.clear();
      tally.add(module.status());
      found |= !arguments.function.empty() && keepOnly(arguments.function, module);
      if (arguments.json && module.status() != v1::SKIPPED)
        printJson(module);
      else if (module.status() == v1::OK)
        printModule(module, !arguments.options.meter().empty());
      if (module.status() != v1::OK && module.status() != v1::SKIPPED)
        printNote(inert(module.path()) + ": " + describeStatus(module));
      progress.show("Analysing", ++done, expected);
    }
  });
  sender.get();
  client.check(stream->Finish());
  ExitStatus status = tally.conclude(Finding);
  if (status == Success && !found)
    throw Error(Error::NotFound, "no function '{}' was analysed", arguments.function);
  return status;
}

} // namespace scevtrack::cli
