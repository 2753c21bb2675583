// Says why a loop has no exact count, in the vocabulary of docs/answers.md.
#pragma once

#include "worker/adapter/Transcript.h"

namespace scevtrack::adapter {

/// What an engine itself says.
struct Diagnosis {
  const char *reason = "unsolved";
  /// If null, an exit is blamed.
  const llvm::Instruction *blame = nullptr;
  /// The engine has understood the exits, so what merely steers the way to them is not the trouble.
  bool isSpecific = false;
};

/// Sets the record's reason, blame, shape and size. Memory, calls and floating point come before
/// the engine's own diagnosis, as no engine can see through them.
void explainUnknown(const Subject &subject, const llvm::Loop &loop, Diagnosis own,
                    Transcript &transcript, answers::Loop &record);

} // namespace scevtrack::adapter
