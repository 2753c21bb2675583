// The native engine's claims against execution, and the oracle's own power to refute.
#include "tests/engine/Harness.h"
#include "worker/check/Oracle.h"
#include "worker/check/generate/Generator.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <set>

namespace scevtrack {
namespace {

using Tamper = std::function<void(answers::Function &)>;

struct Verdict : check::Verdict {
  std::string findings;
};

Verdict verdictOn(const std::string &module, unsigned attempts,
                  adapter::Analyser analyser = adapter::analyseNatively,
                  const Tamper &tamper = {}) {
  Verdict result;
  std::string error = harness::forEachSubject(module, [&](adapter::Subject &subject) {
    check::Claims claims = check::askEngine(analyser, subject);
    if (tamper)
      tamper(claims.answers);
    check::Verdict verdict = check::judge(subject, claims, 1, {attempts});
    result = {verdict, harness::findingsIn(verdict, claims)};
  });
  EXPECT_EQ(error, "") << module;
  return result;
}

/// Returns whether any execution was defined.
bool expectSound(const std::string &module, unsigned attempts = 8) {
  Verdict verdict = verdictOn(module, attempts);
  EXPECT_EQ(verdict.findings, "") << module;
  return verdict.executions > 0;
}

std::set<std::string> refutedCases(adapter::Analyser analyser) {
  std::set<std::string> refuted;
  for (const auto &file : std::filesystem::directory_iterator(SCEVTRACK_CASES "/wrong")) {
    Verdict verdict = verdictOn(harness::readFile(file.path()), 2000, analyser);
    EXPECT_GT(verdict.checkedLoops(), 0U) << file.path();
    if (!verdict.findings.empty())
      refuted.insert(file.path().stem());
  }
  return refuted;
}

TEST(Oracle, CatchesLlvmWhereItIsWrong) {
  EXPECT_EQ(
      refutedCases(adapter::analyseWithLlvm),
      (std::set<std::string>{"greater-than-rounding-overflows",
                             "partial-exit-test-on-widened-counter", "unused-twin-phi-lends-nuw"}));
}

constexpr const char *countdown = R"(
define void @f(i4 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %n, %entry ], [ %next, %loop ]
  %next = add i4 %i, -1
  %more = icmp ne i4 %i, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
})";

TEST(Oracle, CatchesEachKindOfFalseClaim) {
  using namespace answers;
  auto constant = [](Function &f, int64_t value) {
    return f.dag.addConstant(4, std::array{value});
  };
  auto flagged = [](uint8_t flags) -> Tamper {
    return [=](Function &f) {
      NodeId &node = f.values[0].expression;
      std::vector operands(f.dag.operandsOf(node).begin(), f.dag.operandsOf(node).end());
      node = f.dag.add(Op::AddRec, 4, operands, flags, f.dag[node].detail);
    };
  };
  std::vector<std::pair<std::string, Tamper>> lies{
      {"exact", [&](Function &f) { f.loops[0].counts.exact = constant(f, -1); }},
      {"constant_max", [&](Function &f) { f.loops[0].counts.constantMax = constant(f, -2); }},
      {"symbolic_max", [&](Function &f) { f.loops[0].counts.symbolicMax = constant(f, 3); }},
      {"not defined before",
       [&](Function &f) { f.loops[0].counts.symbolicMax = f.values[0].expression; }},
      {"divides by zero",
       [&](Function &f) {
         NodeId &count = f.loops[0].counts.symbolicMax;
         count = f.dag.add(Op::UDiv, 4, std::array{constant(f, -1), count});
       }},
      {"trip_multiple 2", [&](Function &f) { f.loops[0].tripMultiple = 2; }},
      {"%i: expression", [&](Function &f) { f.values[0].expression = f.values[1].expression; }},
      {"%i: range", [&](Function &f) { f.rangeWords[0] = 0; }},
      {"nuw is false", flagged(NUW)},
      {"nsw is false", flagged(NSW)},
  };
  EXPECT_TRUE(expectSound(countdown));
  for (const auto &[complaint, lie] : lies)
    EXPECT_NE(verdictOn(countdown, 0, adapter::analyseNatively, lie).findings.find(complaint),
              std::string::npos)
        << complaint;
}

TEST(Oracle, HoldsAPredicatedCountToItsConditions) {
  constexpr const char *widened = R"(
define void @f(i6 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i4 [ 0, %entry ], [ %next, %loop ]
  %next = add i4 %i, 1
  %wide = zext i4 %i to i6
  %more = icmp ult i6 %wide, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
})";
  for (adapter::Analyser analyser : {adapter::analyseNatively, adapter::analyseWithLlvm}) {
    Verdict verdict = verdictOn(widened, 0, analyser);
    EXPECT_EQ(verdict.findings, "");
    EXPECT_EQ(verdict.predicated.count(), 1U);
    Tamper dropConditions = [](answers::Function &f) { f.loops[0].conditions.clear(); };
    EXPECT_NE(verdictOn(widened, 0, analyser, dropConditions).findings.find("endless"),
              std::string::npos);
  }
}

TEST(Soundness, WhereLlvmIsOrWasWrong) {
  EXPECT_TRUE(refutedCases(adapter::analyseNatively).empty());
}

TEST(Soundness, NoCountDividesByZero) {
  EXPECT_TRUE(
      expectSound(harness::readFile(SCEVTRACK_CASES "/../engine/quotient-after-exit.ll"), 200));
}

TEST(Soundness, GeneratedLoops) {
  unsigned defined = 0;
  for (uint64_t seed = 0; seed < 20'000 && !HasFailure(); ++seed)
    defined += expectSound(check::generateModule(seed), 48);
  EXPECT_GT(defined, 15'000U);
}

/// A loop on 3 bits, with every start, bound and step, and each thing that may end it early.
std::string countingLoop(const char *predicate, const char *update, const std::string &step,
                         unsigned variant) {
  const char *tested = variant % 2 == 0 ? "%i" : "%next";
  constexpr std::array guards{"icmp eq i3 0, 0", "icmp {} i3 %a, %b"};
  constexpr std::array interruptions{
      "", "call void @opaque()",
      "%early = icmp eq i3 %i, 2\n br i1 %early, label %exit, label %rest\nrest:\n"
      "br label %latch\nlatch:"};
  unsigned interruption = variant / 8;
  return fmt::format(R"(
define void @f(i3 %a, i3 %b{}) {} {{
entry:
  %enter = {}
  br i1 %enter, label %loop, label %exit
loop:
  %i = phi i3 [ %a, %entry ], [ %next, {} ]
  %zext = zext i3 %i to i6
  %sext = sext i3 %i to i6
  {}
  %next = {} i3 %i, {}
  %more = icmp {} i3 {}, %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}
declare void @opaque())",
                     step == "%s" ? ", i3 %s" : "", variant / 2 % 2 == 0 ? "" : "mustprogress",
                     fmt::format(fmt::runtime(guards[variant / 4 % 2]), predicate),
                     interruption == 2 ? "%latch" : "%loop", interruptions[interruption], update,
                     step, predicate, tested);
}

TEST(Soundness, EveryCountingLoopOnEveryInput) {
  unsigned defined = 0;
  for (const char *predicate : {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"})
    for (const char *update : {"add", "add nuw", "add nsw", "add nuw nsw", "sub nuw", "sub nsw"})
      for (const char *step : {"%s", "1", "2", "3", "-4", "-3", "-2", "-1"})
        for (unsigned variant = 0; variant < 24 && !HasFailure(); ++variant)
          defined += expectSound(countingLoop(predicate, update, step, variant));
  EXPECT_GT(defined, 11'000U);
}

/// The bound of the first test may be 0, so its count is taken in a wider type, as a signed number.
TEST(Soundness, AnUnsignedCountdownKeepsItsOrder) {
  EXPECT_TRUE(expectSound(R"(
define void @f(i4 %bound) {
entry:
  br label %loop
loop:
  %i = phi i4 [ 0, %entry ], [ %next, %latch ]
  %next = add i4 %i, -1
  %above = icmp uge i4 %next, %bound
  br i1 %above, label %latch, label %exit
latch:
  %more = icmp ugt i4 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
})"));
}

/// The end is beyond any object, so only the call stops the loop, perhaps after its last pass.
TEST(Soundness, AnEndOutOfReachDoesNotLowerTheMaximum) {
  EXPECT_TRUE(expectSound(R"(
target datalayout = "p:4:8"
define void @f(ptr %p, i4 range(i4 10, 13) %size) {
entry:
  %end = getelementptr i8, ptr %p, i4 %size
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  call void @opaque()
  %next = getelementptr inbounds i8, ptr %i, i4 1
  %more = icmp ne ptr %i, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
declare void @opaque())",
                          2000));
}

TEST(Soundness, EveryOperationOnEveryInput) {
  std::vector<std::string> operands{"%y", "%i"};
  for (int value = -8; value < 8; ++value)
    operands.push_back(std::to_string(value));
  unsigned defined = 0;
  for (const char *update : {"add", "add nuw", "add nsw", "sub nuw"})
    for (const char *operation : {"add nuw", "add nsw", "sub nuw", "sub nsw", "mul nuw", "mul nsw",
                                  "shl", "shl nuw", "shl nsw", "lshr", "ashr", "udiv", "sdiv",
                                  "urem", "srem", "and", "or", "or disjoint", "xor"})
      for (const std::string &operand : operands)
        defined += expectSound(fmt::format(R"(
define void @f(i4 %x, i4 %y) {{
entry:
  br label %loop
loop:
  %i = phi i4 [ %x, %entry ], [ %next, %loop ]
  %k = phi i4 [ 0, %entry ], [ %k.next, %loop ]
  %ofCounter = {1} i4 %i, {2}
  %zext = zext i4 %ofCounter to i8
  %sext = sext i4 %ofCounter to i8
  %bounded = {1} i4 %k, {2}
  %shifted = shl i4 %x, 2
  %ofShifted = {1} i4 %shifted, {2}
  %next = {0} i4 %i, 2
  %k.next = add i4 %k, 1
  %more = icmp ult i4 %k, 5
  br i1 %more, label %loop, label %exit
exit:
  ret void
}})",
                                           update, operation, operand));
  EXPECT_GT(defined, 1'200U);
}

TEST(Order, ChangesNoAnswer) {
  std::vector<std::string> modules;
  for (const auto &file : std::filesystem::recursive_directory_iterator(SCEVTRACK_CASES))
    if (file.path().extension() == ".ll")
      modules.push_back(harness::readFile(file.path()));
  for (uint64_t seed = 0; seed < 3000; ++seed)
    modules.push_back(check::generateModule(seed));
  size_t checked = 0;
  for (const std::string &module : modules)
    harness::forEachSubject(module, [&](const adapter::Subject &subject) {
      ++checked;
      EXPECT_EQ(harness::findOrderDependence(subject), "") << module;
    });
  EXPECT_EQ(checked, modules.size());
}

} // namespace
} // namespace scevtrack
