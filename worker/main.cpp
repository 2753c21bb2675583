// The worker process. It loads one engine, serves one batch and exits. `scevtrack` starts it.
#include "proto/answers/Hash.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Meters.h"
#include "worker/Confinement.h"
#include "worker/Findings.h"
#include "worker/Heap.h"
#include "worker/Pipeline.h"
#include "worker/host/EngineBuild.h"
#include "worker/meters/Meter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <csignal>
#include <fstream>

namespace scevtrack::worker {
namespace {

struct Arguments {
  std::filesystem::path engineLibrary;
  std::string server;
  v1::Hello hello;
  pid_t parent = 0;
};

Arguments parseArguments(std::span<char *> words) {
  Arguments arguments;
  uint32_t jobs = 0;
  uint64_t batch = 0;
  uint32_t seat = 0;
  if (words.size() != 8 || !absl::SimpleAtoi(words[4], &jobs) ||
      !absl::SimpleAtoi(words[5], &batch) || !absl::SimpleAtoi(words[6], &seat) ||
      !absl::SimpleAtoi(words[7], &arguments.parent) || !std::getenv(tokenVariable))
    throw Error(Error::InvalidArgument, "this program is internal; run `scevtrack worker` instead");
  arguments.engineLibrary = words[1];
  arguments.server = words[2];
  arguments.hello.set_engine(words[3]);
  arguments.hello.set_jobs(jobs);
  arguments.hello.set_batch(batch);
  arguments.hello.set_seat(seat);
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
  if (setup.confine() && (!options.llvm_options().empty() || !options.pipeline().empty() ||
                          options.passes() != answers::defaultPasses))
    confineProcess();
  Watchdog watchdog(options, [&](const v1::LastWords &words) {
    v1::WorkerMessage message;
    *message.mutable_last_words() = words;
    link.send(message);
  });

  v1::WorkerMessage message;
  v1::Ready &ready = *message.mutable_ready();
  if (auto error = engine.configure(
          {options.passes(),
           {options.llvm_options().begin(), options.llvm_options().end()},
           options.pipeline(),
           options.verify_scev(),
           options.has_check() ? std::optional(settingsFor(options.check())) : std::nullopt})) {
    // LLVM reports a bad option's value on standard error, whatever stream it was given.
    ready.set_error(toUtf8(*error + watchdog.recentOutput()));
    absl::StripTrailingAsciiWhitespace(ready.mutable_error());
  }
  link.send(message);
  runPipeline(link, engine, watchdog, options.meter(), jobs);
}

void work(const Arguments &arguments) {
  setUpHeap();
  becomeExpendable(arguments.parent);
  std::optional<v1::EngineRecord> added = host::readRecord(arguments.engineLibrary.parent_path());
  Engine &engine = loadEngine(arguments.engineLibrary);
  Link link(Connection(arguments.server, std::getenv(tokenVariable)));

  v1::WorkerMessage greeting;
  v1::Hello &hello = *greeting.mutable_hello() = arguments.hello;
  *hello.mutable_analyst() = describe(engine);
  if (added)
    hello.mutable_analyst()->set_engine_build(added->engine().build());
  // Under valgrind, the other meters would measure valgrind.
  for (std::string_view meter : meters::all)
    if ((meter == meters::callgrind) == heapIsRepeatable() && canUseMeter(meter))
      hello.add_meters(std::string(meter));
  link.send(greeting);
  if (v1::ServerMessage reply; link.receive(reply)) {
    // A worker may wait for days. If LLVM was rebuilt meanwhile, its successor takes the batch.
    if (added && host::llvmHasChanged(*added))
      return;
    serve(link, engine, reply.setup(), hello.jobs());
  }
  link.finish();
}

} // namespace
} // namespace scevtrack::worker

int main(int argc, char **argv) {
  using namespace scevtrack;
  try {
    if (argc == 2)
      fmt::print("{}\n", worker::loadEngine(argv[1]).version());
    else
      worker::work(worker::parseArguments(std::span(argv, argc)));
    return EXIT_SUCCESS;
  } catch (const Error &error) {
    if (error.code() == Error::Cancelled)
      return EXIT_SUCCESS;
    std::fprintf(stderr, "scevtrack-worker: %s\n", error.what());
    return error.blamesRequest() ? 2 : 3;
  }
}
