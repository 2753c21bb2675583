#include "scevtrack/Answers.h"

namespace scevtrack::scev {

bool areAlike(const Description &a, const Description &b) {
  return areAlike(a.expr, b.expr) && a.unsignedRange == b.unsignedRange &&
         a.signedRange == b.signedRange && a.noWrap == b.noWrap;
}

bool areAlike(const Counts &a, const Counts &b) {
  return areAlike(a.exact, b.exact) && areAlike(a.constantMax, b.constantMax) &&
         areAlike(a.symbolicMax, b.symbolicMax) && a.tripMultiple == b.tripMultiple &&
         a.reason == b.reason && a.blame == b.blame && a.rule == b.rule;
}

bool areAlike(const PredicatedCount &a, const PredicatedCount &b) {
  return areAlike(a.exact, b.exact) &&
         std::ranges::equal(a.conditions, b.conditions, [](const Condition &x, const Condition &y) {
           return x.predicate == y.predicate && areAlike(x.left, y.left) &&
                  areAlike(x.right, y.right);
         });
}

} // namespace scevtrack::scev
