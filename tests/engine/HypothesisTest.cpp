// What a hypothesis adds, that it is true, and that it leaves no trace.
#include "scevtrack/Printer.h"
#include "tests/engine/Harness.h"
#include "worker/adapter/NativeAnalysis.h"
#include "worker/check/Oracle.h"
#include "worker/check/generate/Generator.h"

#include <gtest/gtest.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueSymbolTable.h>

#include <random>

using namespace llvm;

namespace scevtrack::harness {
namespace {

using scev::Condition;
using scev::Evolution;
using scev::Hypothesis;

constexpr const char *widened = R"(
define void @f(i64 %n) {
entry:
  %twice = shl i64 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %wide = zext i32 %i to i64
  %more = icmp ult i64 %wide, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
})";

TEST(Hypothesis, AddsWhatFollowsFromIt) {
  std::vector<std::string> answers;
  forEachSubject(widened, [&](const adapter::Subject &subject) {
    Evolution plain(subject.function, subject.dominators, subject.loopInfo);
    auto named = [&](const char *name) -> Value & {
      return *subject.function.getValueSymbolTable()->lookup(name);
    };
    auto note = [&](scev::Queries &queries) {
      scev::Printer printer(subject.function);
      scev::Ref count = queries.counts(*subject.loops[0]).exact;
      raw_string_ostream(answers.emplace_back())
          << (count ? printer.count(count) : "none") << " | "
          << printer.expression(queries.describe(named("wide")).expr) << " | "
          << queries.describe(named("twice")).unsignedRange;
    };
    auto compare = [&](scev::Queries &queries, CmpInst::Predicate predicate, uint64_t limit) {
      Value &bound = named("n");
      return to_vector(ArrayRef(
          *queries.comparison(predicate, bound, *ConstantInt::get(bound.getType(), limit))));
    };
    Hypothesis small(plain, compare(plain, CmpInst::ICMP_ULT, 16));
    Hypothesis fixed(small, compare(small, CmpInst::ICMP_UGT, 14));
    Hypothesis unwrapped(plain, Condition::neverWraps(plain.describe(named("i")).expr, scev::Nuw));
    Hypothesis predicated(plain, plain.predicatedCount(*subject.loops[0]).conditions);
    for (scev::Queries *queries :
         std::initializer_list<scev::Queries *>{&small, &fixed, &unwrapped, &predicated, &plain})
      note(*queries);
  });
  EXPECT_EQ(answers, (std::vector<std::string>{
                         "(trunc i64 %n to i32) | {0,+,1}<%loop> | [0,31)",
                         "i32 15 | {0,+,1}<%loop> | [30,31)",
                         "%n | {0,+,1}<%loop> | [0,-1)",
                         "(trunc i64 %n to i32) | {0,+,1}<%loop> | [0,8589934591)",
                         "none | (zext i32 {0,+,1}<%loop> to i64) | [0,-1)",
                     }));
}

/// A comparison of the first argument with the second or with a constant.
struct Guess {
  Guess(const Function &function, uint64_t seed) : left(function.getArg(0)) {
    std::mt19937_64 random(seed);
    predicate = static_cast<CmpInst::Predicate>(CmpInst::FIRST_ICMP_PREDICATE + random() % 10);
    right = ConstantInt::get(left->getType(),
                             APInt(64, random()).trunc(left->getType()->getIntegerBitWidth()));
    if (random() % 2 == 0)
      right = function.getArg(1);
  }

  SmallVector<Condition> conditionsFor(scev::Queries &queries) const {
    std::optional<Condition> condition = queries.comparison(predicate, *left, *right);
    return condition ? SmallVector<Condition>{*condition} : SmallVector<Condition>();
  }

  CmpInst::Predicate predicate;
  Value *left;
  Value *right;
};

TEST(Hypothesis, LeavesNoTrace) {
  unsigned changed = 0;
  for (uint64_t seed = 0; seed < 3000 && !HasFailure(); ++seed)
    forEachSubject(check::generateModule(seed), [&](const adapter::Subject &subject) {
      Evolution before(subject.function, subject.dominators, subject.loopInfo);
      Evolution used(subject.function, subject.dominators, subject.loopInfo);
      SmallVector<Condition> conditions = Guess(subject.function, seed).conditionsFor(used);
      for (const Instruction *value : subject.values)
        if (scev::Ref expr = used.describe(*value).expr; expr->isAffine() && isa<PHINode>(value))
          conditions.push_back(Condition::neverWraps(expr, seed % 2 ? scev::Nsw : scev::Nusw));

      std::vector<Question> questions = allQuestions(subject.function, subject.loopInfo);
      uint64_t computed = used.statistics().computed;
      Hypothesis hypothesis(used, conditions);
      for (Question question : questions)
        changed += !agreeOn(question, hypothesis, before);
      EXPECT_EQ(used.statistics().computed, computed);
      for (Question question : questions)
        EXPECT_TRUE(agreeOn(question, used, before)) << "seed " << seed;
    });
  EXPECT_GT(changed, 3000U);
}

/// The answers are taken first. Then an `assume` rules out the executions that they do not cover.
TEST(Hypothesis, GivesTrueAnswers) {
  unsigned entered = 0;
  for (uint64_t seed = 0; seed < 8000 && !HasFailure(); ++seed)
    forEachSubject(check::generateModule(seed), [&](adapter::Subject &subject) {
      Evolution plain(subject.function, subject.dominators, subject.loopInfo, scev::Tracking::Off);
      Guess guess(subject.function, seed);
      auto hypothesis = std::make_shared<Hypothesis>(plain, guess.conditionsFor(plain));
      check::Claims claims = check::askEngine(
          [&](const adapter::Subject &asked) { return adapter::analyseWith(asked, hypothesis); },
          subject);
      IRBuilder<> builder(&subject.function.front().front());
      builder.CreateAssumption(builder.CreateICmp(guess.predicate, guess.left, guess.right));
      check::Verdict verdict = check::judge(subject, claims, seed, {48});
      EXPECT_EQ(findingsIn(verdict, claims), "") << "seed " << seed;
      entered += verdict.checkedLoops();
    });
  EXPECT_GT(entered, 3000U);
}

} // namespace
} // namespace scevtrack::harness
