// The log of a server: one LogRecord a line, as JSON, on standard error.
#pragma once

#include <cstdint>
#include <string>

namespace scevtrack::server {

enum class Level : uint8_t { Info, Warning, Error };

/// Those left empty are left out.
struct LogFields {
  uint32_t run = 0;
  std::string method = {};
  std::string host = {};
  std::string message = {};
};

/// Until then, `log` does nothing: a command reports the errors of its private server itself.
void startLogging();

/// Thread-safe. Records past a hundred in one second are dropped, so that strangers cannot fill the
/// disk.
void log(Level level, const char *event, const LogFields &fields = {});

} // namespace scevtrack::server
