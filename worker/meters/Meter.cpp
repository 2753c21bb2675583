#include "worker/meters/Meter.h"

#include "proto/wire/Error.h"
#include "proto/wire/Meters.h"

#include <chrono>
#include <ctime>

namespace scevtrack::worker {
namespace {

class Clock final : public Meter {
public:
  void start() override { started = threadNanoseconds(); }
  Cost stop() override { return {threadNanoseconds() - started, 0}; }

private:
  uint64_t started = 0;
};

} // namespace

uint64_t threadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec)).count();
}

std::unique_ptr<Meter> makeMeter(std::string_view name) {
  if (name == meters::callgrind)
    return makeCallgrind();
  if (name == meters::counter || name == meters::taskClock)
    return makeCounter(name == meters::taskClock);
  return std::make_unique<Clock>();
}

bool canUseMeter(std::string_view name) {
  try {
    return makeMeter(name) != nullptr;
  } catch (const Error &) {
    return false;
  }
}

} // namespace scevtrack::worker
