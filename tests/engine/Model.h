// The model test: an instance that follows random edits, against a fresh one after each.
#pragma once

#include "worker/adapter/Subject.h"

namespace scevtrack::harness {

struct EditReport {
  /// The first stale answer, or "".
  std::string finding;
  uint64_t edits = 0;
  /// Results that were still kept after an edit, summed over the edits.
  uint64_t survivors = 0;
};

/// Ruins the subject's function, and its lists of loops and values.
EditReport editAtRandom(adapter::Subject &subject, uint64_t seed, unsigned edits);

} // namespace scevtrack::harness
