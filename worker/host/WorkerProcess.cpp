#include "worker/host/WorkerProcess.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Meters.h"
#include "worker/host/Installation.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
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

v1::WorkerOrders ordersFor(const WorkerSpec &spec) {
  v1::WorkerOrders orders;
  orders.set_address(spec.server.address);
  orders.set_token(spec.server.token);
  orders.set_authorities(spec.server.authorities);
  orders.set_cache(spec.cache);
  orders.set_cache_bytes(spec.cacheMebibytes * limits::mebibyte);
  orders.set_parent(getpid());
  v1::Hello &hello = *orders.mutable_hello();
  hello.set_engine(spec.engine);
  hello.set_jobs(spec.jobs / spec.processes());
  hello.set_batch(spec.batch);
  hello.set_seat(spec.seat);
  hello.set_run(spec.run);
  hello.set_patience_seconds(spec.patienceSeconds);
  // A server's own worker has the database at hand, and keeps only abridged copies.
  hello.set_has_cache(!spec.cache.empty() && spec.batch == 0);
  return orders;
}

Command commandFor(const WorkerSpec &spec) {
  bool counted = spec.meter == meters::callgrind;
  Command command = loading(readyEngine(spec.engine),
                            counted ? "scevtrack-callgrind-worker" : "scevtrack-worker");
  command.variables.push_back(fmt::format("{}={}", ordersVariable,
                                          absl::Base64Escape(ordersFor(spec).SerializeAsString())));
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

Command probeCommand(const EngineFiles &engine) {
  Command command = loading(engine, "scevtrack-worker");
  command.words.emplace_back("--version");
  return command;
}

} // namespace scevtrack::host
