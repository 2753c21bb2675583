// Claims in words.
#pragma once

#include "proto/answers/Findings.h"

namespace scevtrack::answers {

/// Such as "exact" or "constant_max".
std::string_view nameOf(Claim claim);

/// The loop's header or the value, with its "%".
std::string nameOfSubject(const Function &function, const Refutation &refutation);

/// Such as "exact (-1 + %n)" or "range [0,10), [0,10)".
std::string describeClaim(const Function &function, const Refutation &refutation);

} // namespace scevtrack::answers
