// What the checker says about an engine's answers, as plain data. Like Answers.h, it needs the
// standard library alone.
#pragma once

#include "proto/answers/Answers.h"

#include <optional>

namespace scevtrack::answers {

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
  /// As the standard query set's, and for the values outside loops too.
  Function answers;
  std::vector<Refutation> refutations;
  /// For each loop. Empty if execution was not asked for.
  std::vector<Coverage> coverage;
  std::vector<Retelling> retellings;
};

} // namespace scevtrack::answers
