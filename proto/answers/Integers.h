// Arithmetic on the constants and ranges in answers, at any width.
#pragma once

#include "proto/answers/Answers.h"

#include <gmpxx.h>

namespace scevtrack::answers {

mpz_class asUnsigned(Words value, uint32_t width);
mpz_class asSigned(Words value);

/// The value of a Constant.
inline mpz_class asUnsigned(const Dag &dag, NodeId constant) {
  return asUnsigned(dag.valueOf(constant), dag[constant].width);
}

bool isEmpty(const Range &range);
bool isFull(const Range &range);

/// Whether every member of `inner` is in `outer`. Requires equal widths.
bool contains(const Range &outer, const Range &inner);

} // namespace scevtrack::answers
