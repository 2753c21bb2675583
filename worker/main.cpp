// The worker process. It loads one engine, serves one batch and exits. `scevtrack` starts it.
#include "proto/answers/Hash.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/Confinement.h"
#include "worker/Pipeline.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <dlfcn.h>
#include <mimalloc.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <csignal>
#include <fstream>

namespace scevtrack::worker {
namespace {

struct Arguments {
  std::string server;
  std::string engineLibrary;
  v1::Hello hello;
  pid_t parent = 0;
};

Arguments parseArguments(std::span<char *> words) {
  Arguments arguments;
  uint32_t jobs = 0;
  uint64_t batch = 0;
  if (words.size() != 7 || !absl::SimpleAtoi(words[4], &jobs) ||
      !absl::SimpleAtoi(words[5], &batch) || !absl::SimpleAtoi(words[6], &arguments.parent) ||
      !std::getenv(tokenVariable))
    throw Error(Error::InvalidArgument, "this program is internal; run `scevtrack worker` instead");
  arguments.server = words[1];
  arguments.hello.set_engine(words[2]);
  arguments.engineLibrary = words[3];
  arguments.hello.set_jobs(jobs);
  arguments.hello.set_batch(batch);
  return arguments;
}

void becomeExpendable(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_FAILURE);
  // If the machine runs out of memory, the kernel should pick the worker and spare the server.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
}

Engine &loadEngine(const std::string &path) {
  void *library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *entry = library ? dlsym(library, "scevtrackEngine") : nullptr;
  if (!entry)
    throw Error(Error::Internal, "cannot load the engine: {}", dlerror());
  return *reinterpret_cast<decltype(&scevtrackEngine)>(entry)();
}

v1::Analyst describe(const Engine &engine) {
  utsname system{};
  uname(&system);
  v1::Analyst analyst;
  analyst.set_engine_version(engine.version());
  analyst.set_host(toUtf8(system.nodename));
  analyst.set_hash_scheme(answers::hashScheme);
  analyst.set_query_set(answers::querySetVersion);
  return analyst;
}

void serve(Link &link, Engine &engine, const v1::Setup &setup, unsigned jobs) {
  const v1::Options &options = setup.options();
  if (setup.confine() &&
      (!options.llvm_options().empty() || options.passes() != answers::defaultPasses))
    confineProcess();
  Watchdog watchdog(options, [&](const v1::LastWords &words) {
    v1::WorkerMessage message;
    *message.mutable_last_words() = words;
    link.send(message);
  });

  v1::WorkerMessage message;
  v1::Ready &ready = *message.mutable_ready();
  if (auto error = engine.configure(
          {options.passes(), {options.llvm_options().begin(), options.llvm_options().end()}})) {
    // LLVM reports a bad option's value on standard error, whatever stream it was given.
    ready.set_error(toUtf8(*error + watchdog.recentOutput()));
    absl::StripTrailingAsciiWhitespace(ready.mutable_error());
  }
  link.send(message);
  runPipeline(link, engine, watchdog, jobs);
}

void work(const Arguments &arguments) {
  // What one module frees the next one needs, and faulting it back in would be charged to the
  // engine.
  mi_option_set(mi_option_decommit_delay, 1000);
  becomeExpendable(arguments.parent);
  Engine &engine = loadEngine(arguments.engineLibrary);
  Link link(Connection(arguments.server, std::getenv(tokenVariable)));

  v1::WorkerMessage greeting;
  *greeting.mutable_hello() = arguments.hello;
  *greeting.mutable_hello()->mutable_analyst() = describe(engine);
  link.send(greeting);
  if (v1::ServerMessage reply; link.receive(reply))
    serve(link, engine, reply.setup(), arguments.hello.jobs());
  link.finish();
}

} // namespace
} // namespace scevtrack::worker

int main(int argc, char **argv) {
  using namespace scevtrack;
  try {
    worker::work(worker::parseArguments(std::span(argv, argc)));
    return EXIT_SUCCESS;
  } catch (const Error &error) {
    if (error.code() == Error::Cancelled)
      return EXIT_SUCCESS;
    std::fprintf(stderr, "scevtrack-worker: %s\n", error.what());
    return error.blamesRequest() ? 2 : 3;
  }
}
