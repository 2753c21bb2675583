// The one error type of the service and its clients.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>

namespace scevtrack {

class Error : public std::runtime_error {
public:
  /// Numbered as gRPC's status codes, so that an error keeps its code across a call.
  enum Code : uint8_t {
    Cancelled = 1,
    InvalidArgument = 3,
    NotFound = 5,
    PermissionDenied = 7,
    ResourceExhausted = 8,
    FailedPrecondition = 9,
    Internal = 13,
    Unavailable = 14,
    DataLoss = 15,
    Unauthenticated = 16,
  };

  template <class... Args>
  Error(Code code, fmt::format_string<Args...> format, Args &&...args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), errorCode(code) {}

  Code code() const { return errorCode; }

  /// Whether the request was at fault, rather than the service.
  bool blamesRequest() const {
    return errorCode == InvalidArgument || errorCode == NotFound ||
           errorCode == ResourceExhausted || errorCode == FailedPrecondition ||
           errorCode == Unauthenticated || errorCode == PermissionDenied;
  }

private:
  Code errorCode;
};

} // namespace scevtrack
