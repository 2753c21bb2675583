#include "tests/engine/Harness.h"

#include "worker/adapter/Reader.h"
#include "worker/scev/Evolution.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include <numeric>
#include <random>

using namespace llvm;

namespace scevtrack::harness {
namespace {

/// Spells out an answer in full, so that those of two instances can be compared.
class Spelling {
public:
  Spelling(const adapter::Subject &subject, scev::Evolution &evolution, size_t query) {
    if (query < subject.loops.size()) {
      const scev::LoopCounts &counts = evolution.counts(*subject.loops[query]);
      addCounts(counts);
      for (const scev::LoopCounts::Exit &exit : counts.exits)
        addCounts(exit.count);
      return;
    }
    scev::Description value = evolution.describe(*subject.values[query - subject.loops.size()]);
    add(value.expr);
    out << value.bounds.range << ' ' << value.bounds.zeros << ' ' << int{value.noWrap};
  }

  std::string text;

private:
  template <class Counts> void addCounts(const Counts &counts) {
    for (scev::Ref count : {counts.exact, counts.constantMax, counts.symbolicMax})
      add(count);
    out << counts.tripMultiple << ' ' << static_cast<int>(counts.reason) << ';';
  }

  void add(scev::Ref root) {
    DenseMap<scev::Ref, size_t> seen;
    for (SmallVector<scev::Ref> work{root}; root && !work.empty();) {
      scev::Ref node = work.pop_back_val();
      auto [entry, isNew] = seen.try_emplace(node, seen.size());
      out << '#' << entry->second;
      if (!isNew)
        continue;
      out << ':' << static_cast<int>(node->kind()) << ':' << node->width() << ':'
          << node->operands().size() << ':' << node->predicate() << ':' << node->loop() << ':';
      if (node->constant())
        out << *node->constant();
      else if (node->is(scev::Kind::Opaque))
        out << &node->value();
      append_range(work, node->operands());
    }
    out << ' ';
  }

  raw_string_ostream out{text};
};

} // namespace

std::string readFile(const std::string &path) {
  return cantFail(errorOrToExpected(MemoryBuffer::getFile(path)))->getBuffer().str();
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

std::string findOrderDependence(const adapter::Subject &subject) {
  std::vector<size_t> order(subject.loops.size() + subject.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::string> expected(order.size());
  std::mt19937 random(order.size());
  for (StringRef way : {"forwards", "backwards", "shuffled", "alone"}) {
    if (way == "backwards")
      std::ranges::reverse(order);
    else if (way == "shuffled")
      std::ranges::shuffle(order, random);
    std::optional<scev::Evolution> evolution;
    for (size_t query : order) {
      if (!evolution || way == "alone")
        evolution.emplace(subject.function, subject.dominators, subject.loopInfo);
      std::string answer = Spelling(subject, *evolution, query).text;
      if (way == "forwards")
        expected[query] = answer;
      else if (answer != expected[query])
        return ("query " + Twine(query) + " differs when asked " + way).str();
    }
  }
  return "";
}

} // namespace scevtrack::harness
