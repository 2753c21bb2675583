// The worker process. It loads one engine, serves one batch and exits. `scevtrack` starts it.
#include "proto/answers/Hash.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Meters.h"
#include "proto/wire/Workloads.h"
#include "worker/Confinement.h"
#include "worker/Findings.h"
#include "worker/Heap.h"
#include "worker/Pipeline.h"
#include "worker/host/EngineBuild.h"
#include "worker/host/WorkerProcess.h"
#include "worker/meters/Meter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <csignal>
#include <fstream>
#include <future>

namespace scevtrack::worker {
namespace {

v1::WorkerOrders takeOrders() {
  std::string bytes;
  v1::WorkerOrders orders;
  if (!absl::Base64Unescape(host::variable(host::ordersVariable), &bytes) ||
      !orders.ParseFromString(bytes) || !orders.has_hello())
    throw Error(Error::InvalidArgument, "this program is internal; run `scevtrack worker` instead");
  return orders;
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

void serve(Link &link, Engine &engine, Inbox &inbox, const v1::Setup &setup, unsigned jobs) {
  const v1::Options &options = setup.options();
  bool namesPasses = !options.pipeline().empty() ||
                     (!options.passes().empty() && options.passes() != answers::defaultPasses);
  if (setup.confine() && (namesPasses || !options.llvm_options().empty()))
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
  Sharing sharing(allowsShortcuts(options) ? jobs - 1 : 0);
  runPipeline(link, {engine, watchdog, inbox, sharing, options.meter()}, jobs);
}

/// A worker may wait for days. If its engine is rebuilt meanwhile, its successor must take its
/// place.
void exitIfStale(const v1::EngineRecord &loaded, const std::filesystem::path &library) {
  if (host::llvmHasChanged(loaded) || host::stampOf(library).empty() ||
      host::buildOf(library) != loaded.engine().build())
    _exit(EXIT_SUCCESS);
}

bool awaitSetup(Link &link, v1::ServerMessage &reply, const std::function<void()> &check) {
  using namespace std::chrono_literals;
  std::future<bool> received = std::async(std::launch::async, [&] { return link.receive(reply); });
  while (received.wait_for(1s) == std::future_status::timeout)
    check();
  check();
  return received.get();
}

int work(const std::filesystem::path &library, const v1::WorkerOrders &orders) {
  setUpHeap();
  becomeExpendable(orders.parent());
  std::optional<v1::EngineRecord> added = host::readRecord(library.parent_path());
  Engine &engine = loadEngine(library);
  Link link(Connection({orders.address(), orders.token(), orders.authorities()}));

  v1::WorkerMessage greeting;
  v1::Hello &hello = *greeting.mutable_hello() = orders.hello();
  *hello.mutable_analyst() = describe(engine);
  hello.mutable_analyst()->set_engine_build(added ? added->engine().build()
                                                  : host::buildOf(library));
  // Under valgrind, the other meters would measure valgrind.
  for (std::string_view meter : meters::all)
    if ((meter == meters::callgrind) == heapIsRepeatable() && canUseMeter(meter))
      hello.add_meters(std::string(meter));
  link.send(greeting);
  v1::ServerMessage reply;
  if (!(added ? awaitSetup(link, reply, [&] { exitIfStale(*added, library); })
              : link.receive(reply))) {
    link.finish();
    return host::noWorkStatus;
  }
  host::ModuleCache cache(orders.cache(), orders.cache_bytes());
  Inbox inbox(link, cache, hello);
  serve(link, engine, inbox, reply.setup(), hello.jobs());
  link.finish();
  return EXIT_SUCCESS;
}

} // namespace
} // namespace scevtrack::worker

int main(int argc, char **argv) {
  using namespace scevtrack;
  try {
    if (argc != 3) {
      v1::WorkerOrders orders = worker::takeOrders();
      return worker::work(argc == 2 ? argv[1] : "", orders);
    }
    fmt::print("{}\n", worker::loadEngine(argv[1]).version());
    return EXIT_SUCCESS;
  } catch (const Error &error) {
    if (error.code() == Error::Cancelled)
      return EXIT_SUCCESS;
    std::fprintf(stderr, "scevtrack-worker: %s\n", error.what());
    return error.blamesRequest() ? 2 : 3;
  }
}
