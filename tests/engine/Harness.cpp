#include "tests/engine/Harness.h"

#include "proto/answers/Claims.h"
#include "worker/adapter/Reader.h"

#include <fmt/core.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include <random>

using namespace llvm;

namespace scevtrack::harness {
std::string readFile(const std::string &path) {
  return cantFail(errorOrToExpected(MemoryBuffer::getFile(path)))->getBuffer().str();
}

std::string loopsInARow(unsigned count) {
  std::string text = R"(define void @f(i32 %n, ptr %p) {
entry:
  %some = icmp sgt i32 %n, 0
  br i1 %some, label %before0, label %out
)";
  for (unsigned k = 0; k < count; ++k)
    text += fmt::format(R"(before{0}:
  br label %loop{0}
loop{0}:
  %i{0} = phi i32 [ 0, %before{0} ], [ %next{0}, %loop{0} ]
  %at{0} = getelementptr inbounds i32, ptr %p, i32 %i{0}
  store i32 {0}, ptr %at{0}
  %next{0} = add nsw i32 %i{0}, 1
  %more{0} = icmp slt i32 %next{0}, %n
  br i1 %more{0}, label %loop{0}, label %before{1}
)",
                        k, k + 1);
  return text + fmt::format("before{}:\n  br label %out\nout:\n  ret void\n}}\n", count);
}

std::string forEachSubject(const std::string &content,
                           function_ref<void(adapter::Subject &)> visit) {
  LLVMContext context;
  adapter::ReadResult input = adapter::read(content, context);
  for (const std::unique_ptr<Module> &module : input.modules) {
    TargetLibraryInfoImpl target(module->getTargetTriple());
    for (Function &function : *module) {
      if (function.isDeclaration())
        continue;
      DominatorTree dominators(function);
      LoopInfo loops(dominators);
      TargetLibraryInfo libraries(target, &function);
      if (adapter::Subject subject(function, dominators, loops, libraries); !loops.empty())
        visit(subject);
    }
  }
  return input.fault ? input.fault->message : "";
}

std::string findingsIn(const check::Verdict &verdict, const check::Claims &claims) {
  std::string text;
  for (const answers::Refutation &found : verdict.refutations)
    text += fmt::format("{}{}: {}: {}; with {}", text.empty() ? "" : "\n",
                        nameOfSubject(claims.answers, found), describeClaim(claims.answers, found),
                        found.event, found.inputs);
  return text;
}

std::vector<Question> allQuestions(const Function &function, const LoopInfo &loops) {
  std::vector<Question> questions;
  append_range(questions, loops.getLoopsInPreorder());
  for (const Instruction &instruction : instructions(function))
    if (instruction.getType()->isIntOrPtrTy())
      questions.emplace_back(&instruction);
  return questions;
}

bool agreeOn(Question question, scev::Queries &a, scev::Queries &b) {
  if (const auto *value = dyn_cast<const Instruction *>(question))
    return areAlike(a.describe(*value), b.describe(*value)) &&
           areAlike(a.valueAt(*value, *value->getParent()), b.valueAt(*value, *value->getParent()));
  const Loop &loop = *cast<const Loop *>(question);
  auto sameExit = [](const auto &x, const auto &y) {
    return x.first == y.first && areAlike(x.second, y.second);
  };
  return areAlike(a.counts(loop), b.counts(loop)) &&
         std::ranges::equal(a.exitCounts(loop), b.exitCounts(loop), sameExit) &&
         areAlike(a.predicatedCount(loop), b.predicatedCount(loop));
}

std::string nameOf(Question question) {
  const auto *loop = dyn_cast<const Loop *>(question);
  const Value *value =
      loop ? static_cast<const Value *>(loop->getHeader()) : cast<const Instruction *>(question);
  return value->getNameOrAsOperand();
}

std::string findOrderDependence(const adapter::Subject &subject) {
  auto makeInstance = [&] {
    return std::make_unique<scev::Evolution>(subject.function, subject.dominators, subject.loopInfo,
                                             scev::Tracking::Off);
  };
  std::vector<Question> questions = allQuestions(subject.function, subject.loopInfo);
  std::unique_ptr<scev::Evolution> forwards = makeInstance();
  for (Question question : questions)
    agreeOn(question, *forwards, *forwards);

  std::mt19937 random(questions.size());
  for (StringRef way : {"backwards", "shuffled", "alone"}) {
    if (way == "backwards")
      std::ranges::reverse(questions);
    else if (way == "shuffled")
      std::ranges::shuffle(questions, random);
    std::unique_ptr<scev::Evolution> other;
    for (Question question : questions) {
      if (!other || way == "alone")
        other = makeInstance();
      if (!agreeOn(question, *forwards, *other))
        return nameOf(question) + " differs when asked " + way.str();
    }
  }
  return "";
}

} // namespace scevtrack::harness
