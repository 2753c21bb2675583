// The little statistics that verdicts on cost need.
#pragma once

#include <span>

namespace scevtrack::server {

/// One cost, before and after.
struct Sample {
  double base = 0;
  double next = 0;

  Sample &operator+=(const Sample &other) {
    base += other.base;
    next += other.next;
    return *this;
  }
  /// 0.05 for 5% more. Requires a base above 0.
  double change() const { return next / base - 1; }
  bool isPositive() const { return base > 0 && next > 0; }
};

/// Of relative changes.
struct Interval {
  double low;
  double high;

  double width() const { return high - low; }
};

/// The t for which Student's distribution leaves `risk` outside [-t, t].
double studentQuantile(double risk, unsigned degreesOfFreedom);

/// The chance that a verdict's interval misses the truth.
inline constexpr double defaultRisk = 0.01;

/// Student's interval for the mean logarithm of the ratio. Requires two or more independent
/// samples, all positive.
Interval ratioInterval(std::span<const Sample> samples, double risk = defaultRisk);

/// The standard deviation of the changes, judged from their median size so that a few real steps
/// do not count as noise. Ignores samples that are not positive; 0 if fewer than four remain.
double typicalChange(std::span<const Sample> samples);

} // namespace scevtrack::server
