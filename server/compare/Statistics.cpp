#include "server/compare/Statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace scevtrack::server {
namespace {

/// The chance that |T| < sqrt(degrees) * tan(angle), which for whole degrees is a finite series in
/// the cosine.
double centralMass(double angle, unsigned degrees) {
  bool odd = degrees % 2 == 1;
  double cosine = std::cos(angle);
  double term = odd ? cosine : 1;
  double series = 0;
  for (unsigned power = odd; power + 2 <= degrees; power += 2) {
    series += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  return odd ? (angle + std::sin(angle) * series) * 2 / std::numbers::pi : std::sin(angle) * series;
}

} // namespace

double studentQuantile(double risk, unsigned degreesOfFreedom) {
  constexpr int halvings = 40;
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int i = 0; i < halvings; ++i) {
    double middle = (low + high) / 2;
    (centralMass(middle, degreesOfFreedom) < 1 - risk ? low : high) = middle;
  }
  return std::sqrt(degreesOfFreedom) * std::tan(high);
}

Interval ratioInterval(std::span<const Sample> samples, double risk) {
  auto count = static_cast<double>(samples.size());
  double mean = 0;
  for (const Sample &sample : samples)
    mean += std::log1p(sample.change()) / count;
  double variance = 0;
  for (const Sample &sample : samples)
    variance += std::pow(std::log1p(sample.change()) - mean, 2) / (count - 1);
  double margin = studentQuantile(risk, samples.size() - 1) * std::sqrt(variance / count);
  // Beyond this an interval says nothing, and its ends would overflow.
  margin = std::min(margin, 20.0);
  return {std::expm1(mean - margin), std::expm1(mean + margin)};
}

double typicalChange(std::span<const Sample> samples) {
  constexpr size_t fewest = 4;
  /// For a normal distribution.
  constexpr double deviationsPerMedian = 1.4826;
  std::vector<double> sizes;
  for (const Sample &sample : samples)
    if (sample.isPositive())
      sizes.push_back(std::abs(sample.change()));
  if (sizes.size() < fewest)
    return 0;
  std::ranges::sort(sizes);
  return deviationsPerMedian * sizes[(sizes.size() - 1) / 2];
}

} // namespace scevtrack::server
