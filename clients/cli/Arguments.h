// What the command line asked for. Each command reads the part that applies to it.
#pragma once

#include "scevtrack/v1/api.pb.h"

#include <optional>

namespace scevtrack::cli {

enum ExitStatus : uint8_t {
  Success = 0,
  /// A regression, or a fault of the engine.
  Finding = 1,
  BadInput = 2,
  ServiceFailure = 3,
  Interrupted = 130,
};

inline constexpr const char *defaultAddress = "127.0.0.1:50151";

struct Arguments {
  std::string database;
  std::string server;
  std::string tokenFile;
  bool json = false;

  std::vector<std::string> paths;
  v1::Options options;
  std::optional<unsigned> jobs;
  bool values = false;
  v1::RunLabels labels;

  std::vector<std::string> runs;
  std::string pathPrefix;
  std::vector<std::string> failOn;
  std::vector<std::string> only;
  std::optional<unsigned> limit;
  std::optional<unsigned> maxValues;
  unsigned projectDepth = 1;

  std::string listen = defaultAddress;
};

} // namespace scevtrack::cli
