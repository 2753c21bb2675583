// What the command line asked for. Each command reads the part that applies to it.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "scevtrack/v1/engine.pb.h"
#include "scevtrack/v1/operations.pb.h"
#include "worker/host/ModuleCache.h"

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
inline constexpr const char *defaultHttpAddress = "127.0.0.1:50152";

struct Arguments {
  std::string database;
  std::string server;
  std::string tokenFile;
  std::string authorities;
  bool json = false;

  std::vector<std::string> paths;
  v1::Options options;
  std::optional<unsigned> jobs;
  bool values = false;
  std::string function;
  v1::RunLabels labels;
  /// Take the labels from git.
  bool git = false;
  bool detach = false;
  std::string repository = ".";

  v1::Options baseOptions;
  std::string baseCommit = "pair-base";
  std::string newCommit = "pair-new";
  unsigned rounds = 0;

  std::vector<std::string> runs;
  std::string pathPrefix;
  std::vector<std::string> failOn;
  std::vector<std::string> only;
  std::optional<unsigned> limit;
  std::optional<unsigned> maxValues;
  unsigned projectDepth = 1;
  std::string project;
  bool markdown = false;
  bool csv = false;
  std::string html;
  std::string waivers;
  bool printWaivers = false;
  /// Of an export.
  std::string format = "run";
  std::string order;

  std::string figure;
  std::string loop;

  v1::Engine engine;
  std::string snapshot;
  std::string compiler;

  std::string output;
  std::string root;
  std::string stage = "raw";

  /// Loops to generate and check, and the name of the run.
  uint64_t generated = 0;
  std::string checkName = "check";
  /// Execute the changed loops of a comparison.
  bool check = false;
  v1::Item item;
  std::string llvmTools;

  std::string listen = defaultAddress;
  std::string http;
  bool noBrowser = false;
  std::string certificate;
  std::string key;
  bool publicRead = false;

  uint32_t runId = 0;
  uint32_t idleSeconds = 0;
  std::string cache;
  uint32_t cacheMebibytes = host::ModuleCache::defaultMebibytes;

  v1::PruneRequest pruning;
  std::string tokenName;
  v1::Role role = v1::READ;
};

} // namespace scevtrack::cli
