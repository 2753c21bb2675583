#include "proto/answers/Claims.h"

#include "proto/answers/Printer.h"

#include <array>

namespace scevtrack::answers {

std::string_view nameOf(Claim claim) {
  constexpr std::array names{"exact",         "predicated", "constant_max", "symbolic_max",
                             "trip_multiple", "expression", "flag",         "range"};
  return names[static_cast<size_t>(claim)];
}

std::string nameOfSubject(const Function &function, const Refutation &refutation) {
  return function
      .symbol(isOfLoop(refutation.claim) ? function.loops[refutation.subject].header
                                         : function.values[refutation.subject].symbol)
      .name;
}

std::string describeClaim(const Function &function, const Refutation &refutation) {
  std::string text = std::string(nameOf(refutation.claim)) + ' ';
  if (refutation.claim == Claim::TripMultiple)
    return text + std::to_string(function.loops[refutation.subject].tripMultiple);
  if (refutation.claim == Claim::Range) {
    const Value &value = function.values[refutation.subject];
    return text + "U: " + printRange(function.unsignedRange(value)) +
           " S: " + printRange(function.signedRange(value));
  }
  Printer printer(function.dag);
  return text + (isOfLoop(refutation.claim) ? printer.typedExpression(refutation.expression)
                                            : printer.expression(refutation.expression));
}

} // namespace scevtrack::answers
