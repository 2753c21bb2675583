#include "server/compare/Cost.h"

#include <fmt/core.h>

namespace scevtrack::server {

v1::Cost judgeCost(const v1::Run &base, const v1::Run &next, double baseSeconds,
                   double nextSeconds) {
  // A busy neighbour on the same core can slow a thread's CPU time by well over half.
  constexpr double grossRatio = 2;
  constexpr double grossSeconds = 0.25;

  v1::Cost cost;
  cost.set_base_seconds(baseSeconds);
  cost.set_new_seconds(nextSeconds);
  auto [less, more] = std::minmax(baseSeconds, nextSeconds);
  if (base.id() == next.id()) {
    cost.set_verdict(v1::Cost::UNCHANGED);
    cost.set_explanation("this is one run");
  } else if (base.analyst().host() != next.analyst().host()) {
    cost.set_explanation("times from different hosts cannot be compared");
  } else if (more >= grossRatio * less && more - less >= grossSeconds) {
    cost.set_verdict(nextSeconds > baseSeconds ? v1::Cost::REGRESSED : v1::Cost::IMPROVED);
    cost.set_explanation("the change is far beyond the noise between runs");
  } else {
    cost.set_explanation(fmt::format("times from separate runs are noisy, so a verdict takes a "
                                     "factor of {} and {} s",
                                     grossRatio, grossSeconds));
  }
  return cost;
}

} // namespace scevtrack::server
