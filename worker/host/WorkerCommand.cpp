#include "worker/host/WorkerCommand.h"

#include "proto/wire/Channel.h"
#include "proto/wire/Meters.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace scevtrack::host {
namespace {

Command loading(const EngineFiles &engine, const char *program) {
  Command command{{privateFolder() / program, engine.library}};
  if (!engine.folder.empty()) {
    std::string inherited = variable("LD_LIBRARY_PATH");
    command.variables.push_back(fmt::format("LD_LIBRARY_PATH={}/runtime{}{}",
                                            engine.folder.string(), inherited.empty() ? "" : ":",
                                            inherited));
  }
  return command;
}

} // namespace

unsigned WorkerSpec::processes() const { return meter == meters::callgrind ? jobs : 1; }

Process startWorker(const WorkerSpec &spec) {
  bool counted = spec.meter == meters::callgrind;
  Command command = loading(readyEngine(spec.engine),
                            counted ? "scevtrack-callgrind-worker" : "scevtrack-worker");
  command.words.insert(command.words.end(),
                       {spec.serverAddress, spec.engine,
                        std::to_string(spec.jobs / spec.processes()), std::to_string(spec.batch),
                        std::to_string(spec.seat), std::to_string(getpid())});
  command.variables.push_back(fmt::format("{}={}", tokenVariable, spec.token));
  if (!counted) // A pass that prints must not spoil the client's output.
    return {command, -1, STDERR_FILENO};

  // The worker reads its counts from valgrind's log; see worker/meters/Callgrind.cpp.
  command.words.insert(command.words.begin(),
                       {"valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet",
                        "--log-fd=1", "--vgdb=no", "--callgrind-out-file=/dev/null",
                        "--collect-atstart=no", "--separate-threads=yes", "--separate-recs=1",
                        "--fair-sched=yes"});
  command.variables.emplace_back("LD_BIND_NOW=1");
  Descriptor log(memfd_create("valgrind", MFD_CLOEXEC));
  return {command, log.get(), STDERR_FILENO};
}

Command probeCommand(const EngineFiles &engine) { return loading(engine, "scevtrack-worker"); }

} // namespace scevtrack::host
