// LLVM's integers and predicates in the neutral form. Only code that links LLVM includes this.
#pragma once

#include "proto/answers/Dag.h"

#include <llvm/ADT/APInt.h>
#include <llvm/IR/InstrTypes.h>

namespace scevtrack::answers {

template <class Vector> void appendWords(Vector &words, const llvm::APInt &value) {
  if (value.isSingleWord()) {
    words.push_back(value.getSExtValue());
    return;
  }
  llvm::APInt whole = value.sext(64 * value.getNumWords());
  for (uint64_t word : llvm::ArrayRef(whole.getRawData(), whole.getNumWords()))
    words.push_back(static_cast<int64_t>(word));
}

inline NodeId addConstant(Dag &dag, const llvm::APInt &value) {
  llvm::SmallVector<int64_t, 2> words;
  appendWords(words, value);
  return dag.addConstant(value.getBitWidth(), words);
}

inline NodeId addComparison(Dag &dag, llvm::CmpInst::Predicate predicate, NodeId left,
                            NodeId right) {
  constexpr int offset = static_cast<int>(Op::Eq) - llvm::CmpInst::ICMP_EQ;
  static_assert(static_cast<int>(Op::Sle) == llvm::CmpInst::ICMP_SLE + offset);
  return dag.add(static_cast<Op>(predicate + offset), 1, std::array{left, right});
}

} // namespace scevtrack::answers
