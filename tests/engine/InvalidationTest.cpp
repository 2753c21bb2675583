// What an edit drops, and what it leaves.
#include "tests/engine/Harness.h"
#include "tests/engine/Model.h"
#include "worker/check/generate/Generator.h"

#include <gtest/gtest.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <malloc.h>

using namespace llvm;

namespace scevtrack::harness {
namespace {

/// Loops in a row, with an instance that has answered everything.
class Row {
public:
  explicit Row(adapter::Subject &subject)
      : subject(subject), evolution(subject.function, subject.dominators, subject.loopInfo) {
    askAll();
  }

  template <class Kind = Instruction> Kind &named(const std::string &name) {
    return cast<Kind>(*subject.function.getValueSymbolTable()->lookup(name));
  }
  Loop &loop(unsigned k) {
    return *subject.loopInfo.getLoopFor(&named<BasicBlock>("loop" + std::to_string(k)));
  }

  /// Returns how many results that took computing.
  uint64_t ask(ArrayRef<Question> questions) {
    uint64_t before = evolution.statistics().computed;
    for (Question question : questions)
      agreeOn(question, evolution, evolution);
    return evolution.statistics().computed - before;
  }
  uint64_t askAll() { return ask(allQuestions(subject.function, subject.loopInfo)); }
  uint64_t askAllBut(const Loop &spared) {
    std::vector<Question> questions = allQuestions(subject.function, subject.loopInfo);
    std::erase_if(questions, [&](Question question) {
      return question == Question(&spared) ||
             (isa<const Instruction *>(question) &&
              spared.contains(cast<const Instruction *>(question)));
    });
    return ask(questions);
  }

  std::string faults() {
    std::string text;
    raw_string_ostream out(text);
    bool isSound = evolution.verify(out);
    EXPECT_EQ(isSound, text.empty());
    return text;
  }

  adapter::Subject &subject;
  scev::Evolution evolution;
};

void withRow(unsigned loops, function_ref<void(Row &)> test) {
  ASSERT_EQ(forEachSubject(loopsInARow(loops),
                           [&](adapter::Subject &subject) {
                             Row row(subject);
                             test(row);
                           }),
            "");
}

TEST(Invalidation, RandomEditsLeaveNothingStale) {
  EditReport total;
  for (uint64_t seed = 0; seed < 2000 && !HasFailure(); ++seed)
    forEachSubject(check::generateModule(seed), [&](adapter::Subject &subject) {
      EditReport report = editAtRandom(subject, seed, 25);
      EXPECT_EQ(report.finding, "") << "seed " << seed;
      total.edits += report.edits;
      total.survivors += report.survivors;
    });
  // An engine that dropped everything at each edit would pass too.
  EXPECT_GT(total.survivors, 20 * total.edits);
}

TEST(Invalidation, ForgettingOneLoopLeavesTheOthers) {
  std::vector<uint64_t> recomputed;
  for (unsigned loops : {10, 1000})
    withRow(loops, [&](Row &row) {
      EXPECT_EQ(row.askAll(), 0U);
      row.evolution.forgetLoops({&row.loop(5)});
      EXPECT_EQ(row.askAllBut(row.loop(5)), 0U);
      recomputed.push_back(row.askAll());
    });
  EXPECT_GT(recomputed[0], 0U);
  EXPECT_EQ(recomputed[0], recomputed[1]);
}

TEST(Invalidation, ForgettingAValueLeavesWhatItDoesNotFeed) {
  withRow(3, [](Row &row) {
    row.evolution.forget({&row.named("more1")});
    EXPECT_EQ(row.ask({&row.named("at1"), &row.loop(0), &row.loop(2)}), 0U);
    EXPECT_GT(row.ask({&row.loop(1)}), 0U);
  });
}

TEST(Invalidation, AGuardReachesEveryLoopBehindIt) {
  withRow(3, [](Row &row) {
    row.named("some").setOperand(1, ConstantInt::get(row.named("i0").getType(), -5, true));
    EXPECT_NE(row.faults().find("stale counts of %loop2"), std::string::npos);
    row.evolution.forget({&row.named("some")});
    EXPECT_EQ(row.faults(), "");
    EXPECT_EQ(row.ask({&row.named("more2")}), 0U);
    EXPECT_GT(row.ask({&row.loop(2)}), 0U);
  });
}

TEST(Invalidation, ReplacingAndDeletingNeedNoNotice) {
  withRow(3, [](Row &row) {
    Argument &bound = *row.subject.function.getArg(0);
    bound.replaceAllUsesWith(ConstantInt::get(bound.getType(), 8));
    EXPECT_EQ(*row.evolution.counts(row.loop(1)).exact->constant(), 7);
    row.named("at1").user_back()->eraseFromParent();
    row.named("at1").eraseFromParent();
    EXPECT_EQ(row.faults(), "");
  });
}

TEST(Invalidation, AnOperandIsWatchedEvenIfItWasNeverAskedAbout) {
  constexpr const char *module = R"(
define void @f(ptr %p, ptr %q, i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %side, label %latch
side:
  br label %latch
latch:
  %either = phi ptr [ %p, %loop ], [ %q, %side ]
  br label %loop
})";
  std::string faults = "not run";
  forEachSubject(module, [&](adapter::Subject &subject) {
    scev::Evolution evolution(subject.function, subject.dominators, subject.loopInfo);
    evolution.describe(*subject.values[0]);
    Argument &second = *subject.function.getArg(1);
    second.replaceAllUsesWith(subject.function.getArg(0));
    faults.clear();
    raw_string_ostream out(faults);
    EXPECT_TRUE(evolution.verify(out));
  });
  EXPECT_EQ(faults, "");
}

TEST(Invalidation, DeletingALoopLeavesThoseBeforeIt) {
  withRow(10, [](Row &row) {
    deleteDeadLoop(&row.loop(5), &row.subject.dominators, nullptr, &row.subject.loopInfo);
    EXPECT_EQ(row.faults(), "");
    EXPECT_EQ(row.ask({&row.loop(0), &row.loop(4), &row.named("more9")}), 0U);
  });
}

TEST(Invalidation, DeletingAnUnreachableBlockNeedsNoNotice) {
  constexpr const char *module = R"(
define void @f(i8 %n) {
entry:
  %few = icmp ult i8 %n, 10
  br i1 %few, label %loop, label %exit
dead:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ 5, %dead ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ne i8 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
})";
  ASSERT_EQ(forEachSubject(
                module,
                [](adapter::Subject &subject) {
                  Row row(subject);
                  DeleteDeadBlock(&row.named<BasicBlock>("dead"));
                  EXPECT_EQ(row.faults(), "");
                  EXPECT_EQ(*row.evolution.counts(*subject.loops[0]).constantMax->constant(), 9);
                }),
            "");
}

TEST(Invalidation, MemoryIsBoundedOverManyEdits) {
  withRow(3, [](Row &row) {
    size_t early = 0;
    size_t late = 0;
    for (unsigned edit = 0; edit < 100'000; ++edit) {
      // Each edit leaves a dead value, and dead expressions that no later one can share.
      Instruction &old = row.named("next1");
      Instruction *next = BinaryOperator::CreateNSWAdd(
          &row.named("i1"), ConstantInt::get(old.getType(), 1 + edit % 2), "", old.getIterator());
      next->takeName(&old);
      old.replaceAllUsesWith(next);
      old.eraseFromParent();
      row.evolution.forget({row.subject.function.getArg(0)});
      row.ask({&row.loop(1), &row.named("at1")});
      if (edit % 64 == 0) {
        size_t &peak = edit < 10'000 ? early : late;
        peak = std::max(peak, mallinfo2().uordblks + mallinfo2().hblkhd);
      }
    }
    EXPECT_LT(late, early + 256 * size_t{1024});
  });
}

} // namespace
} // namespace scevtrack::harness
