// The boundary between a worker, which knows no LLVM, and an engine: a shared object that holds the
// adapter and brings its own LLVM. Only the standard library's types cross it, and no exceptions.
#pragma once

#include "proto/answers/Findings.h"

#include <map>
#include <optional>
#include <set>

namespace scevtrack {

struct EngineSettings {
  std::string passes;
  std::vector<std::string> llvmOptions;
  /// The workload, in place of the standard query set.
  std::string pipeline;
  bool verifyScev = false;
  std::optional<answers::AuditSettings> audit;
};

struct Cost {
  uint64_t nanoseconds = 0;
  /// 0 unless the meter counts them.
  uint64_t instructions = 0;

  Cost &operator+=(const Cost &other) {
    nanoseconds += other.nanoseconds;
    instructions += other.instructions;
    return *this;
  }
};

struct PipelineOutcome {
  using Shares = std::map<std::string, Cost, std::less<>>;

  /// The resulting IR, as text.
  std::string output;
  Shares passes;
  Shares functions;
};

/// Why a module was not analysed.
struct InputFault {
  enum Kind : uint8_t { Unreadable, Invalid, TooNew, NoBitcode };

  Kind kind;
  std::string message;
};

/// What to do with one module.
struct Request {
  answers::Focus focus = {};
  /// It is the `abridged` of an earlier Outcome.
  bool isAbridged = false;
  bool isVerified = false;
  bool wantsAbridged = false;
  /// The functions that abridging must not trim, by their index in `Outcome::answers`.
  std::set<size_t> keepWhole = {};
  /// Read and analyse only every `shares`th function. Any trouble is then a fault, even if the
  /// whole module would have none.
  unsigned share = 0;
  unsigned shares = 1;
};

struct Outcome {
  std::optional<InputFault> fault;
  answers::Module answers;
  /// What the standard query set cost, for each function of `answers`.
  std::vector<Cost> costs;
  /// For each of them, its place among the functions that the module defines.
  std::vector<size_t> positions;
  /// Bitcode of the loops, as they were analysed, and of what they need.
  std::string abridged;
  std::optional<PipelineOutcome> pipeline;
  /// By the index of the function in `answers`.
  std::map<size_t, answers::Audit> audits;
  /// The IR of the loops in focus, by function and header. Only without an audit.
  std::map<std::pair<std::string, std::string>, std::string> listings;
};

/// The worker's view of one analysis, used on the analysing thread.
class Observer {
public:
  virtual ~Observer() = default;

  /// Says what is about to be done, and to what, for the message if it never ends.
  virtual void begin(std::string_view activity, std::string_view function = {}) = 0;
  virtual void startMeter() = 0;
  /// Returns the thread's cost since `startMeter`.
  virtual Cost stopMeter() = 0;
};

class Engine {
public:
  virtual ~Engine() = default;

  virtual std::string version() const = 0;
  /// Call once, before `analyze`: LLVM's options are global. Returns why the settings are bad.
  virtual std::optional<std::string> configure(const EngineSettings &settings) = 0;
  /// Thread-safe. `content` is text IR, bitcode or an object file.
  virtual Outcome analyze(const std::string &content, const Request &request,
                          Observer &observer) const = 0;
};

} // namespace scevtrack

/// The one symbol that an engine exports. The engine lives as long as the process.
extern "C" [[gnu::visibility("default")]] scevtrack::Engine *scevtrackEngine();
