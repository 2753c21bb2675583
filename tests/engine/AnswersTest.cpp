// What the native engine finds. SoundnessTest.cpp is about whether it is true.
#include "proto/answers/Printer.h"

#include "tests/engine/Harness.h"
#include "worker/check/Oracle.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <llvm/IR/ValueSymbolTable.h>

namespace scevtrack {
namespace {

/// One loop, of which `body` sets %more. It ends in the block %latch if it has such a label.
struct Sketch {
  std::string body;
  std::string before = "; nothing before";
  std::string after = "; nothing after";
  const char *attributes = "";

  std::string module() const {
    return fmt::format(R"(
target datalayout = "p1:64:64:64:32"
@table = constant [5 x i8] c"abcd\00"
declare void @opaque()
define void @f(i8 %a, i8 noundef %b, i8 %s, i32 %n, i128 %w, ptr %p, ptr %q, ptr addrspace(1) %r, i1 %c) {} {{
{}
  br label %entry
entry:
  br label %loop
loop:
{}
  br i1 %more, label %loop, label %exit
exit:
{}
  br label %out
out:
  ret void
}})",
                       attributes, before, body, after);
  }
};

/// "exact | constant maximum | trip multiple", or the expression and unsigned range of %v.
std::string answer(const Sketch &sketch, bool ofValue) {
  std::string text;
  std::string error = harness::forEachSubject(sketch.module(), [&](adapter::Subject &subject) {
    answers::Function function = check::askEngine(adapter::analyseNatively, subject).answers;
    answers::Printer printer(function.dag);
    const answers::Loop &loop = function.loops[0];
    auto print = [&](answers::NodeId id, const std::string &unknown) {
      return id == answers::noNode ? unknown : printer.expression(id);
    };
    if (!ofValue)
      text = fmt::format("{} | {} | {}", print(loop.counts.exact, loop.reason),
                         print(loop.counts.constantMax, "none"), loop.tripMultiple);
    for (const answers::Value &value : function.values)
      if (ofValue && function.symbol(value.symbol).name == "%v")
        text =
            printer.expression(value.expression) + ' ' + printRange(function.unsignedRange(value));
  });
  return text + error;
}

std::string count(const Sketch &sketch) { return answer(sketch, false); }
std::string value(const Sketch &sketch) { return answer(sketch, true); }

std::string counter(const char *start, const char *update, const char *test,
                    const char *type = "i8") {
  return fmt::format("%i = phi {} [ {}, %entry ], [ %next, %loop ]\n%next = {}\n%more = icmp {}\n",
                     type, start, update, test);
}

std::string guard(const char *test) {
  return fmt::format("%go = icmp {}\nbr i1 %go, label %in, label %out\nin:", test);
}

std::string tenTimes() { return counter("0", "add i8 %i, 1", "ne i8 %next, 10"); }
std::string whileC() { return "%more = and i1 %c, true\n"; }

TEST(Counts, Ordered) {
  EXPECT_EQ(count({counter("%a", "add i8 %i, 1", "ult i8 %i, %b")}),
            "((-1 * %a) + (%a umax %b)) | -1 | 1");
  EXPECT_EQ(count({counter("0", "add nsw i8 %i, 1", "slt i8 %next, %b"), guard("sgt i8 %b, 0")}),
            "(-1 + %b) | 126 | 1");
  EXPECT_EQ(count({counter("%a", "add nsw i8 %i, -2", "sge i8 %i, 0")}),
            "((1 + (-1 * (-1 smin %a)) + %a) /u 2) | 64 | 1");
  EXPECT_EQ(count({counter("0", "add nuw i8 %i, %s", "ult i8 %next, %b"), guard("ne i8 %s, 0")}),
            "((((-1 * (1 umin ((-1 * %s) + (%b umax %s)))) + (-1 * %s) + (%b umax %s)) /u %s) + (1 "
            "umin ((-1 * %s) + (%b umax %s)))) | -2 | 1");
  EXPECT_EQ(count({counter("0", "add i128 %i, 1", "slt i128 %i, %w", "i128")}),
            "(0 smax %w) | 170141183460469231731687303715884105727 | 1");
}

TEST(Counts, FiniteLoopsNeedNoFlags) {
  for (const char *test : {"ule i8 %i, %b", "ult i8 %i, %b", "ne i8 %i, %b"}) {
    std::string body = counter("0", "add i8 %i, 2", test);
    EXPECT_EQ(count({body}), "may_wrap | none | 1");
    EXPECT_NE(count({body, "", "", "mustprogress"}).find("%b"), std::string::npos);
    EXPECT_EQ(count({body + "store volatile i8 0, ptr %p", "", "", "mustprogress"}),
              "may_wrap | none | 1");
  }
}

TEST(Counts, Equality) {
  EXPECT_EQ(count({counter("0", "add i8 %i, 3", "ne i8 %i, %b")}), "(-85 * %b) | -1 | 1");
  EXPECT_EQ(
      count({counter("%p", "getelementptr inbounds i32, ptr %i, i64 1", "ne ptr %i, %q", "ptr")}),
      "(((-1 * (ptrtoint ptr %p to i64)) + (ptrtoint ptr %q to i64)) /u 4) | 2305843009213693952 | "
      "1");
  EXPECT_EQ(count({counter("0", "add nuw i8 %i, 4", "ne i8 %i, %b") + "call void @opaque()"}),
            "select(eq((trunc i8 %b to i2), 0), (%b /u 4), -1) | 64 | 1");
  EXPECT_EQ(count({counter("%r", "getelementptr i8, ptr addrspace(1) %i, i32 1",
                           "ne ptr addrspace(1) %i, %end", "ptr addrspace(1)"),
                   "%end = getelementptr i8, ptr addrspace(1) %r, i32 %n"}),
            "%n | -1 | 1");
}

TEST(Counts, TripMultiples) {
  std::string body = counter("0", "add i8 %i, 1", "ne i8 %next, %m");
  EXPECT_EQ(count({body, "%m = shl i8 %a, 2"}), "(-1 + (4 * %a)) | -1 | 4");
  std::string thirds = "%m = add i8 %b, 0\n%rem = urem i8 %b, 3\n" + guard("eq i8 %rem, 0");
  EXPECT_EQ(count({body, thirds}), "(-1 + %b) | -1 | 1");
  EXPECT_EQ(count({body, thirds + "%some = icmp ne i8 %b, 0\ncall void @llvm.assume(i1 %some)"}),
            "(-1 + %b) | -2 | 3");
}

TEST(Counts, OtherRecurrences) {
  std::string odd = "%d = phi i32 [ 1, %entry ], [ %d.next, %loop ]\n";
  EXPECT_EQ(count({odd + counter("0", "add i32 %i, %d", "ne i32 %i, 1000000", "i32") +
                   "%d.next = add i32 %d, 2"}),
            "1000 | 1000 | 1001");
  EXPECT_EQ(count({counter("%n", "lshr i32 %i, 4", "ne i32 %i, 0", "i32")}),
            "((35 + (-1 * ctlz(%n))) /u 4) | 8 | 1");
  EXPECT_EQ(count({counter("1", "mul i8 %i, 3", "ne i8 %i, 81")}), "4 | 4 | 5");
  EXPECT_EQ(count({"%i = phi ptr [ @table, %entry ], [ %next, %loop ]\n%next = getelementptr i8, "
                   "ptr %i, i64 1\n"
                   "%char = load i8, ptr %i\n%more = icmp ne i8 %char, 0"}),
            "4 | 4 | 5");
}

TEST(Counts, SeveralTests) {
  std::string phi = "%i = phi i8 [ 0, %entry ], [ %next, %latch ]\n%next = add i8 %i, 1\n";
  EXPECT_EQ(count({phi + "%x = icmp ult i8 %i, %a\n%y = icmp ult i8 %i, %b\n%more = select i1 %x, "
                         "i1 %y, i1 false\n"
                         "br label %latch\nlatch:"}),
            "(%a umin_seq %b) | -1 | 1");
  EXPECT_EQ(count({phi + "switch i8 %i, label %latch [ i8 9, label %exit i8 7, label %out "
                         "]\nlatch:\n%more = icmp ne i8 %i, %b"}),
            "(7 umin %b) | 7 | 1");
  EXPECT_EQ(count({phi + "br i1 %c, label %side, label %latch\nside:\n%y = icmp eq i8 %i, %a\n"
                         "br i1 %y, label %out, label %latch\nlatch:\n%more = icmp ne i8 %i, 9"}),
            "conditional_exit | 9 | 1");
}

TEST(Counts, ABoundThatVariesStillGivesAMaximum) {
  EXPECT_EQ(count({"%i = phi i8 [ 0, %entry ], [ %next, %loop ]\n%next = add i8 %i, 1\n"
                   "%m = load i8, ptr %p, !range !{i8 0, i8 50}\n%more = icmp ult i8 %i, %m"}),
            "reloaded_bound | 49 | 1");
}

TEST(Counts, AnOversizedBoundIsNamedAsSuch) {
  std::string body =
      "%i = phi i8 [ 0, %entry ], [ %next, %loop ]\n%next = add i8 %i, 1\n%x0 = add i8 %b, 1\n";
  for (int k = 0; k < 40; ++k)
    body += fmt::format("%y{0} = udiv i8 %x{0}, 3\n%x{1} = add i8 %y{0}, %b\n", k, k + 1);
  EXPECT_EQ(count({body + "%more = icmp ne i8 %i, %x40"}), "over_budget | none | 1");
}

TEST(Values, FlagsBelongToTheirOwnValue) {
  std::string twins = "%i = phi i8 [ %a, %entry ], [ %next, %loop ]\n%j = phi i8 [ %a, %entry ], [ "
                      "%j.next, %loop ]\n"
                      "%next = add nsw i8 %i, 1\n%j.next = add i8 %j, 1\n" +
                      whileC();
  EXPECT_EQ(value({twins + "%v = sext i8 %i to i16"}),
            "{(sext i8 %a to i16),+,1}<nsw><%loop> [-128,128)");
  EXPECT_EQ(value({twins + "%v = sext i8 %j to i16"}),
            "(sext i8 {%a,+,1}<%loop> to i16) [-128,128)");
}

TEST(Values, CountsWidenAndBound) {
  EXPECT_EQ(value({tenTimes() + "%v = zext i8 %i to i64"}), "{0,+,1}<nuw><nsw><%loop> [0,10)");
  EXPECT_EQ(value({counter("%b", "add i8 %i, -1", "ne i8 %i, 0") + "%v = zext i8 %i to i16"}),
            "{(zext i8 %b to i16),+,-1}<nsw><%loop> [0,256)");
  EXPECT_EQ(value({tenTimes() + "%v = mul i8 %i, %i"}), "{0,+,1,+,2}<%loop> [0,82)");
  EXPECT_EQ(value({"%v = phi i8 [ -1, %entry ], [ %i, %loop ]\n" + tenTimes()}),
            "{-1,+,1}<nsw><%loop> [-1,9)");
  EXPECT_EQ(value({tenTimes() + "%x = mul i8 %i, %b", "", "%v = add i8 %x, 1"}),
            "(1 + (9 * %b)) full-set");
}

TEST(Values, Idioms) {
  std::vector<std::pair<const char *, const char *>> idioms{
      {"%v = and i8 %a, 12", "(4 * (zext i2 (trunc i8 (%a /u 4) to i2) to i8)) [0,13)"},
      {"%v = urem i8 %a, 10", "((-10 * (%a /u 10)) + %a) [0,10)"},
      {"%v = xor i8 %a, -1", "(-1 + (-1 * %a)) full-set"},
      {"%v = or disjoint i8 %a, %b", "(%a + %b)<nuw><nsw> full-set"},
      {"%x = shl i8 %a, 4\n%v = ashr i8 %x, 4", "(sext i4 (trunc i8 %a to i4) to i8) [-8,8)"},
      {"%x = icmp slt i8 %a, %b\n%v = select i1 %x, i8 %b, i8 %a", "(%a smax %b) full-set"},
      {"%v = call i8 @llvm.abs.i8(i8 %a, i1 false)", "((-1 * %a) smax %a) [0,-127)"},
      {"%v = call i8 @llvm.usub.sat.i8(i8 %a, i8 %b)", "((-1 * (%a umin %b)) + %a) full-set"},
      {"%x = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 %a, i8 3)\n%v = extractvalue {i8, i1} "
       "%x, 0",
       "(3 + %a) full-set"},
      {"%v = freeze i8 %b", "%b full-set"},
      {"%v = freeze i8 %a", "%v full-set"},
      {"%v = sub i8 undef, undef", "%v full-set"},
      {"%v = getelementptr <vscale x 4 x i32>, ptr %p, i64 2", "((32 * vscale) + %p) full-set"},
      {"%x = getelementptr {i32, i64}, ptr %p, i32 %n, i32 1\n%v = ptrtoint ptr %x to i64",
       "(4 + (12 * (sext i32 %n to i64)) + (ptrtoint ptr %p to i64)) full-set"},
  };
  for (const auto &[body, expected] : idioms)
    EXPECT_EQ(value({whileC() + body}), expected) << body;
}

TEST(Proofs, HoldOnlyWhereTheirGuardsDo) {
  std::string proved;
  Sketch sketch{counter("%a", "add i8 %i, 1", "ult i8 %next, %b"),
                "%above = add i8 %a, 1\n" + guard("ult i8 %a, %b")};
  harness::forEachSubject(sketch.module(), [&](const adapter::Subject &subject) {
    scev::Evolution evolution(subject.function, subject.dominators, subject.loopInfo);
    auto named = [&](const char *name) -> llvm::Value & {
      return *subject.function.getValueSymbolTable()->lookup(name);
    };
    for (const char *place : {"exit", "out"})
      for (auto predicate : {llvm::CmpInst::ICMP_ULE, llvm::CmpInst::ICMP_ULT})
        proved += evolution.isKnown(predicate, named("above"), named("b"),
                                    llvm::cast<llvm::BasicBlock>(named(place)))
                      ? 'y'
                      : 'n';
  });
  EXPECT_EQ(proved, "ynnn");
}

} // namespace
} // namespace scevtrack
