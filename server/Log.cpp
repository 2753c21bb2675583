#include "server/Log.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Json.h"
#include "scevtrack/v1/operations.pb.h"

#include <absl/time/clock.h>

#include <atomic>
#include <mutex>

namespace scevtrack::server {
namespace {

std::atomic<bool> isLogging = false;

/// Each level has its own allowance, so that a flood of refusals hides nothing else.
bool isWithinRate(Level level, int64_t second) {
  constexpr unsigned mostEachSecond = 100;
  static std::mutex mutex;
  static std::array<std::pair<int64_t, unsigned>, 3> recent;
  std::scoped_lock lock(mutex);
  auto &[when, records] = recent[static_cast<size_t>(level)];
  records = std::exchange(when, second) == second ? records + 1 : 1;
  return records <= mostEachSecond;
}

} // namespace

void startLogging() { isLogging = true; }

void log(Level level, const char *event, const LogFields &fields) {
  if (!isLogging)
    return;
  absl::Time now = absl::Now();
  if (!isWithinRate(level, absl::ToUnixSeconds(now)))
    return;
  constexpr std::array levels{"info", "warning", "error"};
  v1::LogRecord record;
  record.set_time(absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", now, absl::UTCTimeZone()));
  record.set_level(levels[static_cast<size_t>(level)]);
  record.set_event(event);
  if (fields.run != 0)
    record.set_run(fields.run);
  if (!fields.method.empty())
    record.set_method(fields.method);
  if (!fields.host.empty())
    record.set_host(fields.host);
  if (!fields.message.empty())
    record.set_message(toUtf8(fields.message));
  std::fputs((toJson(record) + '\n').c_str(), stderr);
}

} // namespace scevtrack::server
