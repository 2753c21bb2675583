// The kernel's count of one thread's events in user mode.
#include "proto/wire/Error.h"
#include "worker/host/Files.h"
#include "worker/meters/Meter.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <list>

namespace scevtrack::worker {
namespace {

/// A processor with two kinds of core has a counting unit for each, which lists its `cpus`. An
/// event counts only while the thread is on that kind, so each needs its own.
std::vector<uint64_t> instructionEvents() {
  std::vector<uint64_t> events;
  std::error_code none;
  for (const auto &unit :
       std::filesystem::directory_iterator("/sys/bus/event_source/devices", none))
    if (uint64_t type = 0;
        exists(unit.path() / "cpus") && std::ifstream(unit.path() / "type") >> type)
      events.push_back(type << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_INSTRUCTIONS);
  return events.size() > 1 ? events : std::vector<uint64_t>{PERF_COUNT_HW_INSTRUCTIONS};
}

Error refusal(std::string_view cause) {
  return {Error::FailedPrecondition,
          "the kernel grants no counter here: {}; --meter callgrind counts instructions anywhere",
          cause};
}

class Counter final : public Meter {
public:
  explicit Counter(bool software) : software(software) {
    if (software)
      open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    else
      for (uint64_t event : instructionEvents())
        open(PERF_TYPE_HARDWARE, event);
    // Some hypervisors offer the event and never count it.
    if (uint64_t first = count(); count() == first || failed)
      throw refusal("it does not count");
  }

  void start() override {
    startTime = threadNanoseconds();
    startCount = count();
  }

  Cost stop() override {
    uint64_t events = count() - startCount;
    return software ? Cost{events, 0} : Cost{threadNanoseconds() - startTime, events};
  }

private:
  void open(uint32_t type, uint64_t event) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = type;
    attributes.config = event;
    attributes.exclude_kernel = 1;
    attributes.exclude_hv = 1;
    // Otherwise the kernel may share the hardware among events, and leave gaps in the count.
    attributes.pinned = 1;
    long descriptor = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
      throw refusal(errno == EACCES   ? "kernel.perf_event_paranoid must be 2 or less"
                    : errno == ENOENT ? "the processor offers none"
                                      : std::generic_category().message(errno));
    descriptors.emplace_back(static_cast<int>(descriptor));
  }

  uint64_t count() {
    uint64_t sum = 0;
    for (const host::Descriptor &descriptor : descriptors) {
      uint64_t events = 0;
      // A pinned event that has lost its hardware reads as empty.
      failed |= read(descriptor.get(), &events, sizeof events) != sizeof events;
      sum += events;
    }
    return sum;
  }

  bool software;
  std::list<host::Descriptor> descriptors;
  uint64_t startTime = 0;
  uint64_t startCount = 0;
};

} // namespace

std::unique_ptr<Meter> makeCounter(bool software) { return std::make_unique<Counter>(software); }

} // namespace scevtrack::worker
