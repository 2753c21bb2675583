// What the checker says about an engine's answers, as plain data. Like Answers.h, it needs the
// standard library alone.
#pragma once

#include "proto/answers/Answers.h"

#include <map>
#include <set>

namespace scevtrack::answers {

/// As CheckOptions in check.proto.
struct AuditSettings {
  bool execution;
  bool order;
  bool staleness;
  uint64_t seed;
  unsigned attempts;
};

/// The headers of the loops to check, by function. Empty means all.
using Focus = std::map<std::string, std::set<std::string, std::less<>>, std::less<>>;

enum class Claim : uint8_t {
  // Of a loop.
  Exact,
  Predicated,
  ConstantMax,
  SymbolicMax,
  TripMultiple,
  // Of a value.
  Expression,
  Flag,
  Range,
};

inline bool isOfLoop(Claim claim) { return claim < Claim::Expression; }

/// A claim that an execution without undefined behaviour has shown to be false.
struct Refutation {
  Claim claim;
  /// An index into Function::loops, or into Function::values.
  uint32_t subject;
  /// The count or the expression; noNode for a multiple or a range.
  NodeId expression;
  /// What happened, such as "it is 3, but the loop took 4 backedges".
  std::string event;
  /// The arguments, and the other arbitrary values that the execution saw last.
  std::string inputs;
};

/// How far execution got with one loop.
enum class Coverage : uint8_t {
  Checked,
  /// No execution that was tried both entered it and ended without undefined behaviour.
  NeverEntered,
  /// Skipped: the executions that came nearest had to branch on something that is not modelled.
  Unmodelled,
  /// Skipped: they were too long to finish.
  TooLong,
};

/// The answers of an instance that was asked in another way.
struct Retelling {
  enum Way : uint8_t { Backwards, Shuffled, AfterForgetting };

  Way way;
  Function answers;
};

struct Audit {
  /// What was executed: the standard query set's answers, and those for the values outside loops.
  Function answers;
  std::vector<Refutation> refutations;
  /// For each loop that execution was asked to check, by its index.
  std::vector<std::pair<uint32_t, Coverage>> coverage;
  std::vector<Retelling> retellings;
};

} // namespace scevtrack::answers
