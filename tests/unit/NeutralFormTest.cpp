#include "proto/answers/Hash.h"
#include "proto/answers/Integers.h"
#include "proto/answers/Printer.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Packing.h"
#include "tests/unit/Builders.h"

#include <gtest/gtest.h>

#include <random>

namespace scevtrack::answers {
namespace {

TEST(Printer, FollowsTheGrammar) {
  Builder b;
  SymbolId loop = b.loop("%loop", 1).header;
  NodeId n = b.symbol("%n", 1);
  NodeId one = b.constant(1);
  NodeId counter = b.node(Op::AddRec, {b.constant(3), one}, NW, loop);
  std::vector<std::pair<NodeId, std::string>> cases{
      {b.constant(-5), "i8 -5"},
      {b.constant(-1, 1), "i1 true"},
      {b.dag.addConstant(128, std::array<int64_t, 2>{0, -1}), "i128 -18446744073709551616"},
      {counter, "i8 {3,+,1}<nw><%loop>"},
      {b.node(Op::AddRec, {n, one}, NW | NUW | NSW, loop), "{%n,+,1}<nuw><nsw><%loop>"},
      {b.node(Op::MulRec, {n, one}, 0, loop), "{%n,*,1}<%loop>"},
      {b.node(Op::Add, {b.constant(-1), b.node(Op::UMax, {one, n})}, NSW),
       "(-1 + (1 umax %n))<nsw>"},
      {b.dag.add(Op::ZExt, 16, std::array{counter}), "(zext i8 {3,+,1}<nw><%loop> to i16)"},
      {b.dag.add(Op::PtrToInt, 8, std::array{b.symbol("@g", 2)}, 0, 3),
       "(ptrtoint ptr addrspace(3) @g to i8)"},
      {b.node(Op::Select, {b.dag.add(Op::Ult, 1, std::array{n, one}), one, one}),
       "i8 select(ult(%n, 1), 1, 1)"},
      {b.node(Op::Select, {b.dag.add(Op::Eq, 1, std::array{counter, one}), n, one}),
       "select(eq(i8 {3,+,1}<nw><%loop>, 1), %n, 1)"},
      {b.symbol("%7", 3), "%7"},
      {b.symbol("%7a \"\xC3\xA9\\", 4), R"(%"7a \22\C3\A9\\")"},
  };
  Printer printer(b.dag);
  for (const auto &[node, text] : cases)
    EXPECT_EQ(printer.typedExpression(node), text);
  EXPECT_EQ(printer.expression(counter), "{3,+,1}<nw><%loop>");
}

TEST(Printer, NamesSharedPartsOnlyInLargeTrees) {
  Builder b;
  std::vector<NodeId> squares{b.symbol("%x", 1)};
  for (int i = 0; i < 8; ++i)
    squares.push_back(b.node(Op::Mul, {squares.back(), squares.back()}));
  Printer printer(b.dag);
  EXPECT_EQ(printer.expression(squares[7]).find('$'), std::string::npos); // 255 nodes
  std::string large = printer.expression(squares[8]);                     // 511 nodes
  EXPECT_TRUE(large.starts_with("let $1 = (%x * %x); $2 = ($1 * $1); ")) << large;
  EXPECT_TRUE(large.ends_with("$7 = ($6 * $6); in ($7 * $7)")) << large;
}

TEST(NeutralForm, AMillionLevelsNeedNoStack) {
  Builder b;
  NodeId x = b.symbol("%x", 1);
  NodeId chain = x;
  for (int i = 0; i < 1'000'000; ++i)
    chain = b.node(Op::UDiv, {chain, x});
  Module module = unpack(pack({b.function}));
  EXPECT_EQ(hashNodes(module[0].dag)[chain], hashNodes(b.dag)[chain]);
  EXPECT_EQ(Printer(module[0].dag).expression(chain).size(), 2 + 8 * size_t{1'000'000});
}

TEST(Hash, SeesStructureAndNothingElse) {
  Builder b;
  NodeId x = b.symbol("%x", 1);
  NodeId y = b.symbol("%y", 2);
  NodeId renamed = b.symbol("%other", 1);
  NodeId sum = b.node(Op::Add, {x, y});
  NodeId swapped = b.node(Op::Add, {y, renamed});
  NodeId flagged = b.node(Op::Add, {x, y}, NUW);
  NodeId inner = b.node(Op::UDiv, {flagged, sum});
  NodeId moved = b.node(Op::UDiv, {sum, flagged});
  NodeId quotient = b.node(Op::UDiv, {x, y});
  NodeId inverse = b.node(Op::UDiv, {y, x});
  NodeId narrow = b.constant(1, 8);
  NodeId wide = b.constant(1, 16);
  std::vector<NodeHash> hashes = hashNodes(b.dag);

  EXPECT_EQ(hashes[sum], hashes[swapped]);
  EXPECT_EQ(hashes[sum].shape, hashes[flagged].shape);
  EXPECT_NE(hashes[sum].flags, hashes[flagged].flags);
  EXPECT_EQ(hashes[inner].shape, hashes[moved].shape);
  EXPECT_NE(hashes[inner].flags, hashes[moved].flags);
  EXPECT_NE(hashes[quotient].shape, hashes[inverse].shape);
  EXPECT_NE(hashes[narrow].shape, hashes[wide].shape);
}

TEST(Ranges, ContainmentIsExactAtFourBits) {
  struct Set {
    std::array<int64_t, 2> bounds;
    unsigned members;
  };
  std::vector<Set> sets{{{0, 0}, 0}, {{-1, -1}, 0xffff}};
  for (int64_t lower = -8; lower < 8; ++lower) {
    unsigned members = 0;
    for (int64_t size = 1; size < 16; ++size)
      sets.push_back(
          {{lower, ((lower + size + 8) & 15) - 8}, members |= 1U << ((lower + size - 1) & 15)});
  }
  // A wider range has the four bits at its top.
  auto wordsOf = [](const Set &set, uint32_t width) {
    std::vector<int64_t> words;
    for (int64_t bound : set.bounds) {
      words.insert(words.end(), wordCount(width), set.members == 0xffff ? -1 : 0);
      words.back() |= bound << ((width - 4) % 64);
    }
    return words;
  };
  for (uint32_t width : {4, 64, 128}) {
    auto range = [&](Words words) {
      return Range{width, words.first(wordCount(width)), words.last(wordCount(width))};
    };
    for (const Set &outer : sets)
      for (const Set &inner : sets)
        ASSERT_EQ(contains(range(wordsOf(outer, width)), range(wordsOf(inner, width))),
                  (inner.members & ~outer.members) == 0)
            << width << " bits: " << outer.members << ' ' << inner.members;
  }
}

TEST(Packing, RoundTripsAndSurvivesDamage) {
  Builder b;
  NodeId n = b.symbol("%n", 7);
  Loop &loop = b.loop("%loop", 1);
  loop.counts = {n, b.constant(-2), n};
  loop.exits = {{"latch", loop.counts}};
  loop.predicated = n;
  loop.conditions = {b.dag.add(Op::Ult, 1, std::array{n, n})};
  b.value(3, b.node(Op::AddRec, {n, b.constant(1)}, NUW, loop.header), 0, -1);
  std::string packed = pack({b.function});
  EXPECT_EQ(pack(unpack(packed)), packed);

  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): tests repeat.
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = decompress(packed);
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      for (const Function &function : unpack(compress(bytes)))
        for (const Value &value : function.values)
          EXPECT_FALSE(Printer(function.dag).expression(value.expression).empty());
    } catch (const Error &error) {
      refused += error.code() == Error::DataLoss;
    }
  }
  EXPECT_GT(refused, 1000);
}

} // namespace
} // namespace scevtrack::answers
