#include "server/compare/Matching.h"

#include "tests/unit/Builders.h"

#include <gtest/gtest.h>

namespace scevtrack::server {
namespace {

struct Place {
  uint64_t shape;
  uint32_t line;
};

answers::Function functionWith(const std::vector<Place> &places) {
  answers::Builder builder;
  for (auto [shape, line] : places)
    builder.loop("%" + std::to_string(builder.function.loops.size()), shape).line = line;
  return builder.function;
}

/// For each new loop, the index of the old one, or -1.
std::vector<int> origins(const std::vector<Place> &base, const std::vector<Place> &next) {
  std::vector<int> found;
  for (const Match &match : matchLoops(functionWith(base), functionWith(next)))
    if (match.next)
      found.push_back(match.base ? static_cast<int>(*match.base) : -1);
  return found;
}

TEST(Matching, AnEditedLoopIsFoundWhereItsNeighbourLeads) {
  // The function moves down by 100 lines, its second loop is edited, and a loop is added.
  EXPECT_EQ(origins({{1, 10}, {2, 20}}, {{8, 105}, {1, 110}, {9, 120}}), (std::vector{-1, 0, 1}));
  // A loop is added just before the edited one, which the loop after it gives away.
  EXPECT_EQ(origins({{1, 10}, {2, 20}}, {{8, 9}, {9, 13}, {2, 23}}), (std::vector{-1, 0, 1}));
  // The added loop stands on the edited one's old line.
  EXPECT_EQ(origins({{1, 2}, {2, 4}}, {{8, 4}, {1, 6}, {9, 8}}), (std::vector{-1, 0, 1}));
}

TEST(Matching, ShapeCountsForMoreThanLocation) {
  EXPECT_EQ(origins({{1, 10}, {2, 20}}, {{2, 10}, {1, 20}}), (std::vector{1, 0}));
}

} // namespace
} // namespace scevtrack::server
