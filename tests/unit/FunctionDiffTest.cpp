#include "server/compare/FunctionDiff.h"

#include "tests/unit/Builders.h"

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

namespace scevtrack::server {
namespace {

using namespace answers;
using Side = std::function<void(Builder &, Loop &)>;

std::string verdicts(const Side &before, const Side &after, bool sameIr = true) {
  Builder base;
  Builder next;
  before(base, base.loop("%loop", 1));
  after(next, next.loop("%loop", 1));
  google::protobuf::RepeatedPtrField<std::string> names;
  FunctionDiff(base.function, next.function, sameIr).judge(0).appendNames(names);
  return absl::StrJoin(names, " ");
}

void nothing(Builder &, Loop &) {}

Side exact(int64_t count) {
  return [=](Builder &b, Loop &loop) { loop.counts.exact = b.constant(count); };
}

Side maximum(int64_t count, uint32_t width = 8) {
  return [=](Builder &b, Loop &loop) { loop.counts.constantMax = b.constant(count, width); };
}

Side multiple(uint32_t factor) {
  return [=](Builder &, Loop &loop) { loop.tripMultiple = factor; };
}

Side counter(uint8_t flags, int64_t lower = -1, int64_t upper = -1) {
  return [=](Builder &b, Loop &loop) {
    b.value(1, b.node(Op::AddRec, {b.constant(0), b.constant(1)}, flags, loop.header), lower,
            upper);
  };
}

TEST(FunctionDiff, GivesCountsADirection) {
  EXPECT_EQ(verdicts(exact(3), exact(3)), "");
  EXPECT_EQ(verdicts(exact(3), nothing), "exact_lost");
  EXPECT_EQ(verdicts(nothing, exact(3)), "exact_gained");
  EXPECT_EQ(verdicts(exact(3), exact(4), /*sameIr=*/false), "exact_changed");
  EXPECT_EQ(verdicts(maximum(100), maximum(-56)), "max_looser");
  EXPECT_EQ(verdicts(maximum(-56), maximum(200, 32)), "");
  EXPECT_EQ(verdicts(nothing, maximum(9)), "max_tighter");
  EXPECT_EQ(verdicts(multiple(4), multiple(2)), "multiple_lost");
  EXPECT_EQ(verdicts(multiple(1), multiple(3)), "multiple_gained");
}

TEST(FunctionDiff, FindsAnswersThatCannotBothBeTrue) {
  EXPECT_EQ(verdicts(exact(3), exact(4)), "conflict exact_changed");
  EXPECT_EQ(verdicts(maximum(2), exact(3)), "conflict max_looser exact_gained");
  EXPECT_EQ(verdicts(exact(3), multiple(3)), "conflict exact_lost multiple_gained");
  EXPECT_EQ(verdicts(exact(3), multiple(4)), "exact_lost multiple_gained");
}

TEST(FunctionDiff, AnExactCountMakesUpForAPredicatedOne) {
  Side predicated = [](Builder &b, Loop &loop) { loop.predicated = b.symbol("%n", 1); };
  EXPECT_EQ(verdicts(predicated, nothing), "predicated_lost");
  EXPECT_EQ(verdicts(nothing, predicated), "predicated_gained");
  EXPECT_EQ(verdicts(predicated, exact(3)), "exact_gained");
  EXPECT_EQ(verdicts(exact(3), predicated), "exact_lost");
}

TEST(FunctionDiff, NeverNetsGainsAgainstLosses) {
  EXPECT_EQ(verdicts(counter(NUW), counter(NSW)), "flags_lost flags_gained flags_only");
  EXPECT_EQ(verdicts(counter(NW), counter(NUW)), "flags_gained flags_only");
  EXPECT_EQ(verdicts(counter(0, 0, 10), counter(0, 5, 15)), "ranges_lost ranges_gained");
  EXPECT_EQ(verdicts(counter(0), counter(0, 5, 15)), "ranges_gained");
  EXPECT_EQ(verdicts(counter(0), [](Builder &b, Loop &) { b.value(1, b.symbol("%i", 1)); }),
            "recurrences_lost");
}

TEST(FunctionDiff, FindsAFlagDeepInsideReorderedOperands) {
  auto count = [](uint8_t flags, bool swap) -> Side {
    return [=](Builder &b, Loop &loop) {
      NodeId n = b.symbol("%n", 1);
      NodeId sum = b.node(Op::Add, {b.constant(1), n}, flags);
      loop.counts.exact = swap ? b.node(Op::UMax, {n, sum}) : b.node(Op::UMax, {sum, n});
    };
  };
  EXPECT_EQ(verdicts(count(NUW, false), count(NUW, true)), "");
  EXPECT_EQ(verdicts(count(NUW, false), count(0, true)), "flags_lost flags_only");
}

/// Each letter is a loop of that shape. Returns, for each new loop, the old one's index or '+'.
std::string matched(const std::string &before, const std::string &after) {
  auto build = [](Builder &b, const std::string &shapes) {
    for (size_t i = 0; i < shapes.size(); ++i)
      b.loop('%' + shapes + std::to_string(i), shapes[i],
             std::ranges::count(shapes.substr(0, i), shapes[i]));
  };
  Builder base;
  Builder next;
  build(base, before);
  build(next, after);
  std::string result;
  for (const Match &match : matchLoops(base.function, next.function))
    result += !match.next ? "-" : match.base ? std::to_string(*match.base) : "+";
  return result;
}

TEST(Matching, FollowsLoopsThroughEdits) {
  EXPECT_EQ(matched("ab", "ba"), "10");
  EXPECT_EQ(matched("ab", "cab"), "+01");
  EXPECT_EQ(matched("abc", "ac"), "02-");
  EXPECT_EQ(matched("abc", "axc"), "012");
  // Editing the first of two likes must not hand its identity to the second.
  EXPECT_EQ(matched("aa", "xa"), "01");
}

} // namespace
} // namespace scevtrack::server
