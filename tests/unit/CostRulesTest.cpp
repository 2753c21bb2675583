#include "server/compare/CostRules.h"

#include <gtest/gtest.h>

#include <random>

namespace scevtrack::server {
namespace {

using v1::Cost;

Cost::Verdict verdict(Evidence evidence, Sample total, Extent extent = Extent::Corpus) {
  return rule(evidence, extent, {total, {}}).verdict;
}

/// How many of 2,000 sets of rounds get each verdict.
std::map<Cost::Verdict, int> simulate(double change, double noise, int rounds) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::lognormal_distribution<double> luck(0, noise);
  std::map<Cost::Verdict, int> verdicts;
  for (int trial = 0; trial < 2000; ++trial) {
    Tally tally;
    for (int round = 0; round < rounds; ++round)
      tally.total += tally.samples.emplace_back(1, (1 + change) * luck(random));
    ++verdicts[rule(Evidence::PairedTimes, Extent::Corpus, tally).verdict];
  }
  return verdicts;
}

TEST(Statistics, StudentQuantilesMatchTheTables) {
  EXPECT_NEAR(studentQuantile(0.05, 1), 12.706, 0.001);
  EXPECT_NEAR(studentQuantile(0.05, 2), 4.303, 0.001);
  EXPECT_NEAR(studentQuantile(0.01, 5), 4.032, 0.001);
  EXPECT_NEAR(studentQuantile(0.01, 30), 2.750, 0.001);
}

TEST(Statistics, OneRealStepIsNotNoise) {
  std::vector<Sample> steps{{1000, 1001}, {1000, 999}, {1000, 1500}, {0, 0}};
  EXPECT_EQ(typicalChange(steps), 0);
  steps.push_back({1000, 1001});
  EXPECT_NEAR(typicalChange(steps), 0.0015, 0.0001);
}

TEST(CostRules, FloorsGrowAsPartsShrink) {
  EXPECT_EQ(verdict(Evidence::ExactCounts, {1e6, 1.0009e6}), Cost::UNCHANGED);
  EXPECT_EQ(verdict(Evidence::ExactCounts, {1e6, 1.002e6}), Cost::REGRESSED);
  EXPECT_EQ(verdict(Evidence::ExactCounts, {1e6, 0.998e6}), Cost::IMPROVED);
  EXPECT_EQ(verdict(Evidence::ExactCounts, {1e6, 1.002e6}, Extent::Project), Cost::UNCHANGED);
  EXPECT_EQ(verdict(Evidence::ExactCounts, {1e6, 1.009e6}, Extent::Module), Cost::UNCHANGED);
  EXPECT_EQ(verdict(Evidence::Counts, {1e6, 1.02e6}), Cost::UNCHANGED);
  EXPECT_EQ(verdict(Evidence::Counts, {1e10, 1.002e10}), Cost::REGRESSED);
}

TEST(CostRules, SeparateTimesDecideOnlyWhatIsGross) {
  EXPECT_EQ(verdict(Evidence::SeparateTimes, {1, 1}), Cost::INCONCLUSIVE);
  EXPECT_EQ(verdict(Evidence::SeparateTimes, {1, 1.9}), Cost::INCONCLUSIVE);
  EXPECT_EQ(verdict(Evidence::SeparateTimes, {0.01, 0.1}), Cost::INCONCLUSIVE);
  EXPECT_EQ(verdict(Evidence::SeparateTimes, {1, 2.1}), Cost::REGRESSED);
  EXPECT_EQ(verdict(Evidence::SeparateTimes, {2.1, 1}), Cost::IMPROVED);
}

TEST(CostRules, PairedRoundsRarelyRaiseAFalseAlarmHoweverNoisy) {
  for (double noise : {0.005, 0.05, 0.5}) {
    auto verdicts = simulate(0, noise, 6);
    EXPECT_LE(verdicts[Cost::REGRESSED] + verdicts[Cost::IMPROVED], 30) << noise;
  }
  EXPECT_GE(simulate(0, 0.005, 6)[Cost::UNCHANGED], 1980);
  EXPECT_GE(simulate(0.05, 0.01, 6)[Cost::REGRESSED], 1980);
  EXPECT_LE(simulate(0.05, 0.05, 6)[Cost::UNCHANGED], 2);
}

} // namespace
} // namespace scevtrack::server
