#include "worker/Watchdog.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "proto/wire/Meters.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>

namespace scevtrack::worker {
namespace {

using namespace std::chrono_literals;

constexpr auto patrolInterval = 20ms;
constexpr unsigned secondsForLastWords = 10;

/// What the signal handler leaves for the patrol.
struct Crash {
  std::atomic_flag claimed;
  const Watchdog::Watch *watch = nullptr;
  bool stackOverflow = false;
  /// Set last.
  std::atomic<int> signal = 0;
} crash;

thread_local const Watchdog::Watch *currentWatch = nullptr;
thread_local uintptr_t stackLimit = 0;

void onFatalSignal(int signal, siginfo_t *info, void * /*context*/) {
  if (!crash.claimed.test_and_set()) {
    // The patrol may deadlock on whatever this thread holds.
    alarm(secondsForLastWords);
    constexpr uintptr_t margin = 256 * uintptr_t{1024};
    auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    crash.stackOverflow = signal == SIGSEGV && address - (stackLimit - margin) < 2 * margin;
    crash.watch = currentWatch;
    crash.signal = signal;
  }
  while (true)
    pause();
}

/// A thread's second stack, on which to handle the overflow of its first.
class HandlerStack {
public:
  HandlerStack() {
    stack_t own{memory.data(), 0, memory.size()};
    sigaltstack(&own, &previous);
  }
  ~HandlerStack() { sigaltstack(&previous, nullptr); }

private:
  std::vector<char> memory = std::vector<char>(64 * size_t{1024});
  stack_t previous{};
};

void prepareThreadForOverflow() {
  thread_local std::optional<HandlerStack> handlerStack;
  if (handlerStack)
    return;
  handlerStack.emplace();

  pthread_attr_t attributes;
  void *lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stackLimit = reinterpret_cast<uintptr_t>(lowest);
}

size_t residentBytes() {
  size_t totalPages = 0;
  size_t residentPages = 0;
  std::ifstream("/proc/self/statm") >> totalPages >> residentPages;
  return residentPages * getpagesize();
}

double timeLimitSeconds(const v1::Options &options, size_t moduleBytes) {
  constexpr size_t baseSeconds = 60;
  constexpr size_t secondsPerMebibyte = 2;
  constexpr size_t heavyWorkFactor = 5;
  constexpr size_t callgrindFactor = 50;
  size_t byDefault = (baseSeconds + secondsPerMebibyte * moduleBytes / limits::mebibyte) *
                     (options.pipeline().empty() && !options.has_check() ? 1 : heavyWorkFactor) *
                     (options.meter() == meters::callgrind ? callgrindFactor : 1);
  return options.timeout_seconds() > 0 ? options.timeout_seconds() : static_cast<double>(byDefault);
}

} // namespace

Watchdog::Watch::Watch(Watchdog &watchdog, uint32_t task, size_t moduleBytes)
    : watchdog(watchdog), task(task), limit(timeLimitSeconds(watchdog.options, moduleBytes)) {
  prepareThreadForOverflow();
  std::scoped_lock lock(watchdog.mutex);
  watchdog.watches.push_back(this);
  currentWatch = this;
}

Watchdog::Watch::~Watch() {
  std::scoped_lock lock(watchdog.mutex);
  currentWatch = nullptr;
  watchdog.watches.remove(this);
}

void Watchdog::Watch::begin(std::string_view activity, std::string_view function) {
  std::scoped_lock lock(watchdog.mutex);
  doing = activity;
  if (!function.empty())
    doing.append(" @").append(function);
}

Watchdog::Watchdog(const v1::Options &options, std::function<void(const v1::LastWords &)> report)
    : options(options), report(std::move(report)), capturedErrors(memfd_create("stderr", 0)),
      realErrors(dup(STDERR_FILENO)) {
  dup2(capturedErrors, STDERR_FILENO);
  struct sigaction action{};
  action.sa_sigaction = onFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(signal, &action, nullptr);
  thread = std::jthread([this](const std::stop_token &stop) { patrol(stop); });
}

Watchdog::~Watchdog() {
  thread = {};
  dup2(realErrors, STDERR_FILENO);
  close(realErrors);
  close(capturedErrors);
}

std::string Watchdog::recentOutput() const {
  std::string text(1000, '\0');
  off_t start = std::max<off_t>(0, lseek(capturedErrors, 0, SEEK_CUR) - std::ssize(text));
  text.resize(std::max<ssize_t>(0, pread(capturedErrors, text.data(), text.size(), start)));
  absl::StripAsciiWhitespace(&text);
  return text;
}

void Watchdog::patrol(const std::stop_token &stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  auto last = std::chrono::steady_clock::now();
  while (!never.wait_for(lock, stop, patrolInterval, [&] { return stop.stop_requested(); })) {
    if (int signal = crash.signal) {
      std::string cause = crash.stackOverflow ? "stack overflow" : sigdescr_np(signal);
      die(v1::CRASHED, crash.watch, fmt::format("{} (SIG{})", cause, sigabbrev_np(signal)));
    }

    // The captured output lives in memory too.
    if (residentBytes() + lseek(capturedErrors, 0, SEEK_CUR) >
        options.memory_limit_mib() * limits::mebibyte)
      die(v1::OUT_OF_MEMORY, watches.size() == 1 ? watches.front() : nullptr,
          fmt::format("over the memory limit of {} MiB", options.memory_limit_mib()));

    // A long gap means that the process was suspended, which is no module's fault.
    auto now = std::chrono::steady_clock::now();
    Watch::Seconds elapsed = std::min<Watch::Seconds>(now - std::exchange(last, now), 1s);
    for (Watch *watch : watches)
      if (std::exchange(watch->spent, watch->spent + elapsed) > watch->limit + patrolInterval)
        die(v1::TIMED_OUT, watch, fmt::format("over the time limit of {} s", watch->limit.count()));
  }
}

void Watchdog::die(v1::Status status, const Watch *culprit, const std::string &cause) {
  alarm(secondsForLastWords);
  v1::LastWords words;
  std::string error = cause;
  if (culprit) {
    words.set_task(culprit->task);
    error += " while " + culprit->doing;
  }
  if (std::string output = recentOutput(); status == v1::CRASHED && !output.empty())
    error += ": " + output;
  words.set_status(status);
  words.set_error(toUtf8(error));
  report(words);
  // gRPC drops what the server has not yet read when a connection closes.
  std::this_thread::sleep_for(1s);
  _exit(EXIT_FAILURE);
}

} // namespace scevtrack::worker
