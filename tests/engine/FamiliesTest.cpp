// Each family of loops that LLVM misses is counted in every width, sign, direction and rotation,
// and truly.
#include "tests/engine/Harness.h"
#include "worker/check/Evaluator.h"
#include "worker/check/Oracle.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

namespace scevtrack {
namespace {

struct Outcome {
  std::string rule;
  std::optional<llvm::APInt> maximum;
};

/// Of the loop with this header, after the oracle has seen it run.
Outcome outcomeOf(const std::string &module, llvm::StringRef header = "loop") {
  Outcome outcome;
  std::string error = harness::forEachSubject(module, [&](adapter::Subject &subject) {
    // Most executions of a wide loop are too long to finish.
    bool isNarrow = subject.function.getArg(0)->getType()->getScalarSizeInBits() <= 8;
    check::Claims claims = check::askEngine(adapter::analyseNatively, subject);
    check::Verdict verdict = check::judge(subject, claims, 1, {isNarrow ? 200U : 4U, 10'000});
    EXPECT_EQ(harness::findingsIn(verdict, claims), "") << module;
    EXPECT_TRUE(verdict.checkedLoops() > 0 || !isNarrow) << module;
    const answers::Dag &dag = claims.answers.dag;
    for (auto [loop, record] : llvm::zip(subject.loops, claims.answers.loops)) {
      if (loop->getName() != header)
        continue;
      outcome.rule = record.rule;
      if (answers::NodeId most = record.counts.constantMax; most != answers::noNode)
        outcome.maximum = check::toInteger(dag.valueOf(most), dag[most].width);
    }
  });
  EXPECT_EQ(error, "") << module;
  return outcome;
}

TEST(Families, EveryMissedCaseGetsWhatItExpects) {
  unsigned cases = 0;
  for (const auto &file : std::filesystem::directory_iterator(SCEVTRACK_CASES "/missed")) {
    std::string module = harness::readFile(file.path());
    llvm::SmallVector<llvm::StringRef, 4> words;
    ASSERT_TRUE(
        llvm::Regex("; loop: ([a-z]+).*; expect: (exact|max<=([0-9]+))").match(module, &words));
    Outcome outcome = outcomeOf(module, words[1]);
    if (words[2] == "exact")
      EXPECT_NE(outcome.rule, "") << file.path();
    else
      EXPECT_TRUE(outcome.maximum && outcome.maximum->ule(std::stoul(words[3].str())))
          << file.path();
    ++cases;
  }
  EXPECT_GE(cases, 16U);
}

/// In these, T is the type, `;` ends a line, and the test is of @x and @y. The step sets %x.next,
/// and perhaps %y.next.
struct Variant {
  const char *step;
  const char *test;
  const char *start = "%a";
  /// A condition on the way in.
  const char *guard = "%go = icmp eq T 0, 0";
  const char *attributes = "";

  std::string module(unsigned width, bool isRotated) const {
    std::string exit = std::string(test) + ";br i1 %more, label %rest, label %exit;rest:;";
    std::string text = fmt::format(
        "define void @f(T %a, T %b, T noundef %c, ptr noundef %p) {} {{;entry:;{};"
        "br i1 %go, label %loop, label %exit;loop:;%x = phi T [ {}, %entry ], [ %x.next, %latch ];"
        "%y = phi T [ %b, %entry ], [ {}, %latch ];{}{};{}br label %latch;latch:;br label %loop;"
        "exit:;ret void;}}",
        attributes, guard, start, llvm::StringRef(step).contains("%y.next") ? "%y.next" : "%y",
        isRotated ? "" : exit, step, isRotated ? exit : "");
    auto replace = [&](std::string_view from, const std::string &to) {
      for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    };
    replace("@x", isRotated ? "%x.next" : "%x");
    replace("@y", isRotated ? "%y.next" : "%y");
    replace("TOP", std::to_string(width - 1));
    replace("T", fmt::format("i{}", width));
    replace(";", "\n");
    return text;
  }
};

void forEachForm(const std::vector<Variant> &variants,
                 llvm::function_ref<bool(const Outcome &, unsigned)> isEnough) {
  for (const Variant &variant : variants)
    for (unsigned width : {8, 32, 64, 128})
      for (bool isRotated : {false, true}) {
        std::string module = variant.module(width, isRotated);
        EXPECT_TRUE(isEnough(outcomeOf(module), width)) << module;
      }
}

void expectExact(const std::vector<Variant> &variants) {
  forEachForm(variants, [](const Outcome &outcome, unsigned) { return !outcome.rule.empty(); });
}

/// Also with a maximum of the width at most.
void expectShort(const std::vector<Variant> &variants, bool isExact = true) {
  forEachForm(variants, [&](const Outcome &outcome, unsigned width) {
    return outcome.rule.empty() != isExact && outcome.maximum && outcome.maximum->ule(width);
  });
}

constexpr const char *nonZero = "%more = icmp ne T @x, 0";
constexpr const char *positive = "%more = icmp sgt T @x, 0";
constexpr const char *belowB = "%more = icmp ult T @x, %b";
constexpr const char *lessThanB = "%more = icmp slt T @x, %b";
constexpr const char *aboveB = "%more = icmp ugt T @x, %b";
constexpr const char *greaterThanB = "%more = icmp sgt T @x, %b";
constexpr const char *noGuard = "%go = icmp eq T 0, 0";

TEST(Families, Shrinking) {
  expectShort({
      {"%x.next = lshr T %x, 3", nonZero},
      {"%x.next = lshr T %x, 1", aboveB},
      {"%x.next = lshr T %x, 2", positive},
      {"%x.next = udiv T %x, 10", "%more = icmp uge T @x, 10"},
      {"%x.next = udiv T %x, %c", nonZero, "%a", "%go = icmp ugt T %c, 1"},
      {"%x.next = sdiv T %x, 10", nonZero},
      {"%x.next = sdiv T %x, 10", "%more = icmp sgt T @x, 9"},
      {"%x.next = sdiv T %x, 10", "%more = icmp slt T @x, -9"},
      {"%x.next = sdiv T %x, 10", "%m = add T @x, 9;%more = icmp ugt T %m, 18"},
      {"%x.next = ashr T %x, 1", positive},
      {"%x.next = ashr T %x, 3", "%more = icmp slt T @x, -1"},
      {"%x.next = ashr T %x, 3", "%m = add T @x, 1;%more = icmp ugt T %m, 1"},
      {"%x.next = ashr T %x, 1", nonZero, "%a", "%go = icmp sge T %a, 0"},
      {"%w = zext T %x to i256;%h = lshr i256 %w, 1;%x.next = trunc i256 %h to T",
       "%v = zext T @x to i256;%more = icmp ne i256 %v, 0"},
      {"%x.next = add T %x, 1", "%m = lshr T %b, @x;%more = icmp ne T %m, 0", "0"},
      {"%h = lshr T %x, 1;%x.next = sub T %x, %h", "%more = icmp ugt T @x, 1"},
      {"%h = sdiv T %x, 2;%x.next = sub nsw T %x, %h", "%more = icmp sgt T @x, 1"},
      {"%h = lshr T %x, 1;%o = and T %x, 1;%x.next = add T %h, %o", "%more = icmp ugt T @x, 1"},
  });
}

TEST(Families, Growing) {
  expectShort({
      {"%x.next = shl T %x, 3", nonZero},
      {"%x.next = shl nuw T %x, 1", belowB, "1"},
      {"%x.next = shl T %x, 1", belowB, "2", noGuard, "mustprogress"},
      {"%x.next = mul nsw T %x, 10", lessThanB, "1"},
      {"%x.next = mul T %x, 3", "%more = icmp ule T @x, 20", "%a", "%go = icmp ult T %a, 9",
       "mustprogress"},
      {"%x.next = add nuw T %x, %x", belowB, "%a", "%go = icmp ne T %a, 0"},
      {"%x.next = shl T %x, 1", "%more = icmp ne T @x, %b", "%a", noGuard, "mustprogress"},
      {"%x.next = add T %x, 1", "%m = shl T 1, @x;%more = icmp ult T %m, %b", "0"},
  });
}

TEST(Families, Bits) {
  expectShort({
      {"%d = add T %x, -1;%x.next = and T %d, %x", nonZero},
      {"%d = sub T %x, 1;%x.next = and T %x, %d", positive},
      {"%d = add T %x, 1;%x.next = or T %x, %d", "%more = icmp ne T @x, -1"},
      {"%n = sub T 0, %x;%l = and T %x, %n;%x.next = xor T %x, %l", nonZero},
      {"%n = sub T 0, %x;%l = and T %x, %n;%x.next = sub T %x, %l", "%more = icmp ugt T @x, 0"},
      {"%x.next = lshr T %x, 1", "%m = and T @x, 1;%more = icmp ne T %m, 0"},
      {"%x.next = lshr T %x, 1", "%m = and T @x, 2;%more = icmp eq T %m, 0", "%a", noGuard,
       "mustprogress"},
      {"%x.next = shl T %x, 1", "%more = icmp slt T @x, 0"},
      {"%x.next = shl T %x, 1", positive},
      {"%x.next = shl T %x, 1", "%m = and T @x, %b;%more = icmp ne T %m, 0", "1"},
      {"%x.next = add T %x, -1", "%s = lshr T %b, @x;%m = and T %s, 1;%more = icmp eq T %m, 0",
       "TOP"},
  });
}

TEST(Families, StripMining) {
  expectExact({
      {"%k = call T @llvm.umin(T %x, T 8);%x.next = sub T %x, %k", nonZero},
      {"%k = call T @llvm.smin(T %x, T 7);%x.next = sub nsw T %x, %k", positive},
      {"%k = call T @llvm.smin(T %x, T 7);%x.next = sub nsw T %x, %k", nonZero, "%a",
       "%go = icmp sgt T %a, 0"},
      {"%l = icmp ult T %x, %c;%k = select i1 %l, T %x, T %c;%x.next = sub T %x, %k", nonZero, "%a",
       "%go = icmp ne T %c, 0"},
      {"%l = icmp ugt T %x, 7;%k = select i1 %l, T 8, T %x;%x.next = sub T %x, %k", nonZero},
      {"%x.next = call T @llvm.usub.sat(T %x, T 8)", nonZero},
      {"%k = call T @llvm.smax(T %x, T -8);%x.next = sub T %x, %k", "%more = icmp slt T @x, 0"},
      {"%r = sub T %b, %x;%k = call T @llvm.umin(T %r, T 8);%x.next = add T %x, %k", belowB},
      {"%r = sub T %b, %x;%k = call T @llvm.umin(T %r, T 8);%x.next = add T %x, %k",
       "%more = icmp ne T @x, %b", "0"},
      {"%r = sub nsw T %b, %x;%k = call T @llvm.smin(T %r, T 8);%x.next = add nsw T %x, %k",
       lessThanB, "0"},
      {"%s = add nuw T %x, 8;%x.next = call T @llvm.umin(T %s, T %b)", belowB},
  });
}

TEST(Families, CheckedSteps) {
  auto checked = [](const char *kind, const char *amount) {
    return fmt::format(
        "%r = call {{T, i1}} @llvm.{}.with.overflow(T %x, T {});%s = extractvalue {{T, i1}} %r, 0;"
        "%o = extractvalue {{T, i1}} %r, 1;%x.next = select i1 %o, T %b, T %s",
        kind, amount);
  };
  std::array steps{checked("uadd", "5"), checked("sadd", "5"),  checked("usub", "5"),
                   checked("ssub", "5"), checked("sadd", "-5"), checked("uadd", "%c")};
  expectExact({
      {steps[0].c_str(), belowB},
      {steps[1].c_str(), lessThanB},
      {steps[2].c_str(), aboveB},
      {steps[3].c_str(), greaterThanB},
      {steps[4].c_str(), greaterThanB},
      {steps[5].c_str(), belowB, "%a", "%go = icmp ne T %c, 0"},
      {"%x.next = call T @llvm.uadd.sat(T %x, T 5)", belowB},
      {"%x.next = call T @llvm.ssub.sat(T %x, T 5)", greaterThanB},
  });
}

TEST(Families, LinesInDisguise) {
  auto inclusive = [](const char *before, const char *move, const char *within) {
    return fmt::format(
        "%l = icmp {} T %x, %b;%k = zext i1 %l to T;%x.next = {} T %x, %k;%i = icmp {} T %x.next, "
        "%b;"
        "%both = select i1 %l, i1 %i, i1 false;br i1 %both, label %on, label %exit;on:",
        before, move, within);
  };
  std::array ranges{inclusive("ult", "add nuw", "ule"), inclusive("slt", "add nsw", "sle"),
                    inclusive("ugt", "sub nuw", "uge"), inclusive("sgt", "sub", "sge")};
  auto nested = [](const char *move, const char *trips) {
    return fmt::format(
        "br label %pre;pre:;br label %inner;inner:;%u = phi T [ %x, %pre ], [ %x.next, %inner ];"
        "%k = phi T [ 0, %pre ], [ %l, %inner ];%x.next = {} T %u, 1;%l = add T %k, 1;"
        "%again = icmp ult T %l, {};br i1 %again, label %inner, label %on;on:",
        move, trips);
  };
  std::array nests{nested("add nuw", "3"), nested("add nuw", "4"), nested("add nsw", "5"),
                   nested("sub nsw", "3"), nested("sub nuw", "2"), nested("add nuw", "%c")};
  constexpr const char *always = "%more = icmp eq T 0, 0";
  expectExact({
      {ranges[0].c_str(), always},
      {ranges[1].c_str(), always},
      {ranges[2].c_str(), always},
      {ranges[3].c_str(), always},
      {"%l = icmp ult T %x, %b;%k = zext i1 %l to T;%x.next = add T %x, %k", belowB},
      {nests[0].c_str(), belowB, "0"},
      {nests[1].c_str(), belowB},
      {nests[2].c_str(), lessThanB},
      {nests[3].c_str(), greaterThanB},
      {nests[4].c_str(), aboveB},
      {nests[5].c_str(), belowB},
      {"%s = add T %x, 1;%x.next = and T %s, 15", "%m = and T %b, 15;%more = icmp ne T @x, %m",
       "3"},
      {"%z = icmp eq T %x, 0;%s = add T %x, 1;%x.next = select i1 %z, T 1, T %s", belowB},
  });
}

TEST(Families, Lines) {
  constexpr const char *converge = "%x.next = add T %x, 1;%y.next = add T %y, -1";
  constexpr const char *sixths = "%r = urem T %b, 6;%go = icmp eq T %r, 0";
  expectExact({
      {converge, "%more = icmp ult T @x, @y"},
      {converge, "%more = icmp sgt T @y, @x"},
      {"%x.next = add nsw T %x, 2;%y.next = add nsw T %y, -3", "%more = icmp sle T @x, @y"},
      {"%x.next = add nuw T %x, 3;%y.next = add nuw T %y, 1", "%more = icmp ult T @x, @y"},
      {"%x.next = add T %x, 6", belowB, "0", sixths},
      {"%x.next = add T %x, 6", "%more = icmp ne T @x, %b", "0", sixths},
      {"%x.next = add T %x, -6", "%more = icmp ugt T @x, 0", "%b",
       "%r = urem T %b, 6;%z = icmp eq T %r, 0;%n = icmp ne T %b, 0;%go = and i1 %z, %n"},
      {"%x.next = add T %x, 6", lessThanB, "0", "%r = srem T %b, 6;%go = icmp eq T %r, 0"},
      {"%x.next = add T %x, -6", greaterThanB, "0", "%r = srem T %b, 6;%go = icmp eq T %r, 0"},
      {"%x.next = add T %x, 4", belowB, "0", "%r = and T %b, 3;%go = icmp eq T %r, 0"},
      {"%x.next = add T %x, -1", belowB},
      {"%x.next = add T %x, 3", "%more = icmp sge T @x, 0"},
      {"%x.next = add nsw T %x, %c", lessThanB, "0", "%go = icmp sgt T %c, 0"},
      {"%x.next = sub nsw T %x, %c", greaterThanB, "0", "%go = icmp sgt T %c, 0"},
      {"%x.next = sub nuw T %x, %c", aboveB, "%a", "%go = icmp ne T %c, 0"},
  });
}

TEST(Families, Periods) {
  expectExact({
      {"%x.next = xor T %x, %c", "%more = icmp ne T @x, %b", "%a", noGuard, "mustprogress"},
      {"%x.next = add T %y, 0;%y.next = add T %x, 0", "%more = icmp ult T @x, @y"},
      {"%x.next = sub T 0, %x", positive},
  });
}

TEST(Families, Searches) {
  auto search = [](const char *middle, const char *above, const char *under) {
    return fmt::format(
        "{};%u = {};%d = {};%low = load i1, ptr %p;%x.next = select i1 %low, T %u, T %x;"
        "%y.next = select i1 %low, T %y, T %d",
        middle, above, under);
  };
  std::array steps{
      search("%g = sub T %y, %x;%h = lshr T %g, 1;%m = add T %x, %h", "add T %m, 1", "add T %m, 0"),
      search("%g = add nsw T %y, %x;%m = sdiv T %g, 2", "add nsw T %m, 1", "add nsw T %m, -1")};
  expectShort(
      {
          {steps[0].c_str(), "%more = icmp ult T @x, @y", "%a", "%go = icmp ult T %a, %b"},
          {steps[1].c_str(), "%more = icmp sle T @x, @y", "0", "%go = icmp sge T %b, 0"},
          {"%h = lshr T %x, 1;%r = xor T %h, -1;%s = add T %x, %r;%low = load i1, ptr %p;"
           "%x.next = select i1 %low, T %h, T %s",
           positive},
          {"%n = load T, ptr %p, !range !{T 1, T 4};%x.next = lshr T %x, %n", nonZero},
      },
      /*isExact=*/false);
}

TEST(Families, VaryingSteps) {
  forEachForm(
      {
          {"%n = load T, ptr %p, !range !{T 2, T 5};%x.next = add T %x, %n",
           "%more = icmp ult T @x, 100", "0"},
          {"%n = load T, ptr %p, !range !{T 2, T 5};%x.next = sub nsw T %x, %n", positive, "100"},
          {"%l = load i1, ptr %p;%u = add T %x, 2;%v = add T %x, 7;%x.next = select i1 %l, T %u, T "
           "%v",
           "%more = icmp slt T @x, 100", "0"},
      },
      [](const Outcome &outcome, unsigned) { return outcome.maximum && outcome.maximum->ule(50); });
}

} // namespace
} // namespace scevtrack
