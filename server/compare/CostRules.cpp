#include "server/compare/CostRules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace scevtrack::server {
namespace {

using v1::Cost;

/// A busy neighbour on the same core can slow a thread's CPU time by well over half.
constexpr double grossFactor = 2;
constexpr double grossSeconds = 0.25;

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

Cost::Verdict directionOf(const Sample &cost) {
  return cost.next > cost.base ? Cost::REGRESSED : Cost::IMPROVED;
}

double floorOf(Extent extent, Evidence evidence, double instructions) {
  double floor = extent == Extent::Corpus ? 0.001 : extent == Extent::Project ? 0.0025 : 0.01;
  // Luck with addresses moves n instructions with a deviation of about 8 * sqrt(n), and a long
  // tail.
  constexpr double luck = 50;
  return evidence == Evidence::ExactCounts ? floor
                                           : std::max(floor, luck / std::sqrt(instructions));
}

Ruling ruleOnCounts(Evidence evidence, Extent extent, const Tally &tally) {
  constexpr double deviations = 4;
  double floor = floorOf(extent, evidence, tally.total.base);
  double noise = deviations * typicalChange(tally.samples);
  double size = std::abs(tally.total.change());
  Ruling ruling{Cost::UNCHANGED, "within the floor of " + percent(floor)};
  if (size > std::max(floor, noise))
    ruling = {directionOf(tally.total),
              fmt::format("over the floor of {}{}", percent(floor),
                          noise > floor ? " and the noise of " + percent(noise) : "")};
  else if (size > floor)
    ruling = {Cost::INCONCLUSIVE,
              fmt::format("over the floor of {}, but earlier runs move by up to {} from one to the "
                          "next; a larger corpus is steadier",
                          percent(floor), percent(noise))};
  ruling.band = {-std::max(floor, noise), std::max(floor, noise)};
  return ruling;
}

Ruling ruleOnRounds(const Tally &tally, size_t peers) {
  // Two builds of one source differ by about this much, through the layout of their code.
  constexpr double floor = 0.01;
  constexpr double negligible = 0.02;
  if (tally.samples.size() < 2 || !std::ranges::all_of(tally.samples, &Sample::isPositive))
    return {Cost::INCONCLUSIVE, "too little was timed"};
  Interval interval = ratioInterval(tally.samples, defaultRisk / static_cast<double>(peers));
  std::string evidence =
      fmt::format("{:+.2f}% to {:+.2f}% with 99% confidence, from {} paired rounds",
                  100 * interval.low, 100 * interval.high, tally.samples.size());
  Interval band{-floor, floor};
  if (interval.low > floor || interval.high < -floor)
    return {interval.low > floor ? Cost::REGRESSED : Cost::IMPROVED, evidence, interval, band};
  if (interval.low > -negligible && interval.high < negligible)
    return {Cost::UNCHANGED, evidence, interval, band};
  return {Cost::INCONCLUSIVE, evidence + "; use more --rounds, or --meter callgrind", interval,
          band};
}

bool exceeds(double less, double more, double factor, double amount) {
  return more >= factor * less && more - less >= amount;
}

} // namespace

Tally &Tally::operator+=(const Tally &other) {
  total += other.total;
  samples.resize(std::max(samples.size(), other.samples.size()));
  for (size_t i = 0; i < other.samples.size(); ++i)
    samples[i] += other.samples[i];
  return *this;
}

Ruling rule(Evidence evidence, Extent extent, const Tally &tally, size_t peers) {
  if (evidence == Evidence::OneRun)
    return {Cost::UNCHANGED, "this is one run"};
  if (!tally.total.isPositive())
    return {Cost::INCONCLUSIVE, "no module was measured in both runs"};
  if (evidence == Evidence::PairedTimes)
    return ruleOnRounds(tally, peers);
  if (evidence != Evidence::SeparateTimes)
    return ruleOnCounts(evidence, extent, tally);
  double least = grossSeconds / tally.total.base;
  Interval band{-std::clamp(least, 1 - 1 / grossFactor, 1.0), std::max(least, grossFactor - 1)};
  if (isGross(tally.total, /*inInstructions=*/false))
    return {directionOf(tally.total), "far beyond the noise between runs", std::nullopt, band};
  return {Cost::INCONCLUSIVE,
          "times from separate runs are noisy; for a verdict, use `scevtrack "
          "pair`, or run both with --meter callgrind",
          std::nullopt, band};
}

bool isGross(const Sample &cost, bool inInstructions) {
  auto [less, more] = std::minmax(cost.base, cost.next);
  return exceeds(less, more, grossFactor, inInstructions ? 1e9 : grossSeconds);
}

bool isBlowUp(const Sample &cost, bool inInstructions, bool edited) {
  return exceeds(cost.base, cost.next,
                 edited           ? 10
                 : inInstructions ? 2
                                  : 4,
                 inInstructions ? 5e6 : 0.1);
}

} // namespace scevtrack::server
