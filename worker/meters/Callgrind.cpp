// Instructions as callgrind counts them, in a process that valgrind runs.
//
// Callgrind has no request that returns its count, and a dump walks all the code that has ever run.
// Its monitor command "status internal" is cheap, and writes the count to valgrind's log. The
// worker is started with a file in memory as both that log and its standard output.
#include "proto/wire/Error.h"
#include "worker/meters/Meter.h"

#include <unistd.h>
#include <valgrind/callgrind.h>

#include <array>
#include <charconv>
#include <utility>

namespace scevtrack::worker {
namespace {

/// The number after `label`, if there is one.
std::optional<uint64_t> numberAfter(std::string_view text, std::string_view label) {
  size_t at = text.find(label);
  uint64_t number = 0;
  if (at == std::string_view::npos ||
      std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number).ec !=
          std::errc())
    return std::nullopt;
  return number;
}

class Callgrind final : public Meter {
public:
  void start() override {
    startTime = threadNanoseconds();
    CALLGRIND_TOGGLE_COLLECT;
  }

  Cost stop() override {
    CALLGRIND_TOGGLE_COLLECT;
    uint64_t nanoseconds = threadNanoseconds() - startTime;
    std::optional<uint64_t> total = readTotal();
    failed |= !total;
    uint64_t before = std::exchange(counted, total.value_or(counted));
    return {nanoseconds, counted - before};
  }

private:
  /// Allocates nothing, so that it cannot move what the engine allocates next.
  std::optional<uint64_t> readTotal() {
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    VALGRIND_MONITOR_COMMAND("status internal");
    size_t written = std::min<size_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR), buffer.size());
    std::string_view status(buffer.data(),
                            std::max<ssize_t>(0, pread(STDOUT_FILENO, buffer.data(), written, 0)));
    std::optional<uint64_t> thread = numberAfter(status, "\ncurrent-tid: ");
    if (!thread)
      return std::nullopt;
    std::array<char, 40> label{};
    return numberAfter(status,
                       {label.data(), fmt::format_to(label.data(), "\nevents-{}: ", *thread)});
  }

  uint64_t startTime = 0;
  uint64_t counted = 0;
  std::array<char, size_t{64} * 1024> buffer{};
};

} // namespace

std::unique_ptr<Meter> makeCallgrind() {
  if (!RUNNING_ON_VALGRIND)
    throw Error(Error::FailedPrecondition, "this worker was not started with --meter callgrind");
  return std::make_unique<Callgrind>();
}

} // namespace scevtrack::worker
