#include "worker/host/WorkerProcess.h"

#include "proto/wire/Channel.h"
#include "proto/wire/Meters.h"
#include "worker/host/Installation.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace scevtrack::host {
namespace {

Command loading(const EngineFiles &engine, const char *program) {
  Command command{privateFolder() / program, engine.library};
  if (!engine.folder.empty()) {
    std::string inherited = variable("LD_LIBRARY_PATH");
    command.variables.push_back(fmt::format("LD_LIBRARY_PATH={}/runtime{}{}",
                                            engine.folder.string(), inherited.empty() ? "" : ":",
                                            inherited));
  }
  return command;
}

Command commandFor(const WorkerSpec &spec) {
  bool counted = spec.meter == meters::callgrind;
  Command command = loading(readyEngine(spec.engine),
                            counted ? "scevtrack-callgrind-worker" : "scevtrack-worker");
  command.words.insert(command.words.end(),
                       {spec.serverAddress, spec.engine,
                        std::to_string(spec.jobs / spec.processes()), std::to_string(spec.batch),
                        std::to_string(spec.seat), std::to_string(getpid())});
  command.variables.push_back(fmt::format("{}={}", tokenVariable, spec.token));
  if (!counted)
    return command;

  // The worker reads its counts from valgrind's log; see worker/meters/Callgrind.cpp.
  command.words.insert(command.words.begin(),
                       {"valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet",
                        "--log-fd=1", "--vgdb=no", "--callgrind-out-file=/dev/null",
                        "--collect-atstart=no", "--separate-threads=yes", "--separate-recs=1",
                        "--fair-sched=yes"});
  command.variables.emplace_back("LD_BIND_NOW=1");
  return command;
}

} // namespace

unsigned WorkerSpec::processes() const { return meter == meters::callgrind ? jobs : 1; }

// A pass that prints must not spoil the client's output.
WorkerProcess::WorkerProcess(const WorkerSpec &spec)
    : log(memfd_create("valgrind", MFD_CLOEXEC)),
      process(commandFor(spec), spec.meter == meters::callgrind ? log.get() : -1, STDERR_FILENO) {}

std::string WorkerProcess::valgrindLog() const {
  constexpr size_t longest = 1000;
  std::string text = log.contents();
  text.erase(0, text.size() - std::min(text.size(), longest));
  absl::StripAsciiWhitespace(&text);
  return text;
}

Command probeCommand(const EngineFiles &engine) { return loading(engine, "scevtrack-worker"); }

} // namespace scevtrack::host
