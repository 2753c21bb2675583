#include "worker/check/generate/Motions.h"

namespace scevtrack::check {

Motions::Motion Motions::pickMotion() {
  for (std::string *invariant : {&start.x, &start.y, &bound, &other})
    *invariant = operand(Narrow).name;
  constexpr std::array kinds{
      &Motions::shrinking,   &Motions::shrinking,         &Motions::growing,
      &Motions::scanning,    &Motions::shiftingByCounter, &Motions::clearing,
      &Motions::stripMining, &Motions::checkedStepping,   &Motions::halving,
      &Motions::bisecting,   &Motions::disguised,         &Motions::periodic,
      &Motions::drifting,    &Motions::converging,        &Motions::striding};
  return (this->*kinds[below(kinds.size())])();
}

std::string Motions::call(const char *intrinsic, const std::string &a, const std::string &b) {
  return define("call {0} @llvm.{1}.{0}({0} {2}, {0} {3})", nameOf(Narrow), intrinsic, a, b);
}

Motions::State Motions::choose(const std::string &condition, const State &ifTrue,
                               const State &ifFalse) {
  const char *format = "select i1 {3}, {0} {1}, {0} {2}";
  std::string fork = block;
  std::string side;
  if (chance(35)) {
    std::string join = freshName("join");
    guard(condition, true, join);
    side = block;
    line("br label {}", join);
    startBlock(join);
    format = "phi {0} [ {1}, {4} ], [ {2}, {5} ]";
  }
  auto merge = [&](const std::string &a, const std::string &b) {
    return define(fmt::runtime(format), nameOf(Narrow), a, b, condition, side, fork);
  };
  std::string x = merge(ifTrue.x, ifFalse.x);
  return {x, ifTrue.x == ifTrue.y && ifFalse.x == ifFalse.y ? x : merge(ifTrue.y, ifFalse.y)};
}

std::string Motions::unpredictable() { return define("load i1, ptr %memory, !noundef !{{}}"); }

std::string Motions::halve(const std::string &a) {
  std::string opcode = oneOf({"lshr", "lshr", "ashr", "udiv", "sdiv"});
  return apply(opcode, a, opcode.ends_with("div") ? "2" : "1");
}

Motions::Motion Motions::shrinking() {
  preferBound({"0", "0", "0", "1", "2", "-1", "-2", "3"});
  std::string opcode = oneOf({"lshr", "lshr", "ashr", "udiv", "udiv", "sdiv"});
  std::string amount = chance(15)                ? other
                       : opcode.ends_with("div") ? oneOf({"2", "3", "3"})
                                                 : oneOf({"1", "1", "2"});
  std::string offset = chance(15) ? oneOf({"1", "2"}) : "";
  const char *extension = chance(15) && amount != other ? oneOf({"zext", "sext"}) : nullptr;
  return {[=, this](const State &now) -> State {
            if (!extension)
              return {apply(opcode, now.x, amount), now.y};
            std::string wide =
                define("{} {} {} to {}", extension, nameOf(Narrow), now.x, nameOf(Wide));
            wide = define("{} {} {}, {}", opcode, nameOf(Wide), wide, amount);
            return {define("trunc {} {} to {}", nameOf(Wide), wide, nameOf(Narrow)), now.y};
          },
          {"ne", "ne", "ugt", "uge", "sgt", "sge", "slt", "sle"},
          [=, this](const State &now) -> State {
            return {offset.empty() ? now.x : apply("add", now.x, offset), bound};
          }};
}

Motions::Motion Motions::growing() {
  start.x = chance(35) ? oneBit() : start.x;
  bound = chance(15) ? "0" : bound;
  std::string opcode = flagged(oneOf({"shl", "shl", "mul", "add"}));
  std::string amount =
      opcode.starts_with("shl") ? oneOf({"1", "1", "2"}) : oneOf({"2", "3", "3", "4"});
  return {[=, this](const State &now) -> State {
            return {apply(opcode, now.x, opcode.starts_with("add") ? now.x : amount), now.y};
          },
          {"ult", "ule", "slt", "sle", "ne", "sgt"}};
}

Motions::Motion Motions::scanning() {
  preferBound({"0"});
  bool maskMoves = chance(50);
  start.x = maskMoves ? oneBit() : start.x;
  std::string mask = maskMoves ? other : chance(75) ? oneBit() : "";
  std::string opcode = chance(45) ? flagged("shl") : oneOf({"lshr", "lshr", "ashr"});
  return {[=, this](const State &now) -> State { return {apply(opcode, now.x, "1"), now.y}; },
          mask.empty() ? std::vector{"slt", "sge", "sgt"} : std::vector{"eq", "ne"},
          [=, this](const State &now) -> State {
            return {mask.empty() ? now.x : apply("and", now.x, mask), bound};
          }};
}

Motions::Motion Motions::shiftingByCounter() {
  start.x = chance(70) ? std::to_string(below(widthOf(Narrow))) : start.x;
  std::string step = oneOf({"1", "1", "1", "-1", "-1", "2"});
  std::string opcode = chance(50) ? flagged("shl") : oneOf({"lshr", "lshr", "ashr"});
  bool isLeft = opcode.starts_with("shl");
  std::string shifted = isLeft && chance(70) ? "1" : other;
  std::string mask = chance(50) ? "" : isLeft ? pick(Narrow).name : oneOf({"1", "1", "2"});
  bool shiftsCounter = chance(12);
  if (!mask.empty() || !isLeft)
    preferBound({"0"});
  return {[=, this](const State &now) -> State { return {apply("add", now.x, step), now.y}; },
          mask.empty() ? std::vector{"ult", "slt", "ule", "ne", "eq", "ugt"}
                       : std::vector{"eq", "ne"},
          [=, this](const State &now) -> State {
            std::string bits =
                shiftsCounter ? apply(opcode, now.x, other) : apply(opcode, shifted, now.x);
            return {mask.empty() ? bits : apply("and", bits, mask), bound};
          }};
}

Motions::Motion Motions::clearing() {
  preferBound({"0", "0", "0", "-1"});
  return {[this](const State &now) -> State {
            if (chance(50)) {
              const char *opcode = oneOf({"and", "and", "and", "or"});
              return {apply(opcode, now.x, apply("add", now.x, oneOf({"-1", "-1", "-1", "1"}))),
                      now.y};
            }
            const char *count = chance(50) ? oneOf({"cttz", "ctlz"}) : nullptr;
            std::string bit = count ? define("call {0} @llvm.{1}.{0}({0} {2}, i1 {3})",
                                             nameOf(Narrow), count, now.x, chance(50))
                                    : apply("and", now.x, apply("sub", "0", now.x));
            if (count && chance(50))
              bit = apply("sub", std::to_string(widthOf(Narrow) - 1), bit);
            bit = count ? apply("shl", "1", bit) : bit;
            if (chance(30))
              return {apply("and", now.x, apply("xor", bit, "-1")), now.y};
            return {apply(oneOf({"sub", "xor"}), now.x, bit), now.y};
          },
          {"ne", "ne", "ugt", "sgt"}};
}

Motions::Motion Motions::stripMining() {
  std::string size = chance(70) ? oneOf({"2", "3", "3", "-2"}) : other;
  unsigned form = below(4);
  if (form < 2)
    preferBound({"0"});
  return {[=, this](const State &now) -> State {
            const char *least = oneOf({"umin", "umin", "umin", "smin", "smin", "smax"});
            if (form == 0) {
              std::string part = call(least, now.x, size);
              return {apply(flagged("sub"), now.x, part), now.y};
            }
            if (form == 1)
              return {call(oneOf({"usub.sat", "usub.sat", "ssub.sat"}), now.x, size), now.y};
            if (form == 2)
              return {apply("add", now.x, call(least, apply("sub", bound, now.x), size)), now.y};
            return {call(least, apply(flagged("add"), now.x, size), bound), now.y};
          },
          form < 2 ? std::vector{"ne", "ugt", "sgt", "slt"}
                   : std::vector{"ne", "ult", "slt", "sgt"}};
}

Motions::Motion Motions::checkedStepping() {
  constexpr std::array kinds{std::pair("uadd", "ult"), std::pair("sadd", "slt"),
                             std::pair("usub", "ugt"), std::pair("ssub", "sgt")};
  auto kind = kinds[below(kinds.size())];
  std::string size = chance(75) ? smallStep(Narrow).name : other;
  return {[=, this](const State &now) -> State {
            if (chance(20))
              return {call((std::string(kind.first) + ".sat").c_str(), now.x, size), now.y};
            std::string type = nameOf(Narrow);
            std::string pair =
                define("call {{{0}, i1}} @llvm.{1}.with.overflow.{0}({0} {2}, {0} {3})", type,
                       kind.first, now.x, size);
            std::string sum = define("extractvalue {{{}, i1}} {}, 0", type, pair);
            std::string carry = chance(80) ? define("extractvalue {{{}, i1}} {}, 1", type, pair)
                                           : test(kind.second, sum, now.x);
            return {choose(carry, chance(80) ? bound : other, sum), now.y};
          },
          {kind.second}};
}

Motions::Motion Motions::halving() {
  preferBound({"0", "1", "1", "2"});
  return {[this](const State &now) -> State {
            if (chance(15))
              return {halve(apply("add", now.x, "1")), now.y};
            std::string half = halve(now.x);
            if (chance(15))
              return {apply("add", half, apply("and", now.x, "1")), now.y};
            std::string rest = apply(flagged("sub"), now.x, half);
            rest = chance(40) ? apply("add", rest, "-1") : rest;
            return {chance(50) ? rest : choose(unpredictable(), half, rest), now.y};
          },
          {"ugt", "sgt", "ne", "uge"}};
}

Motions::Motion Motions::bisecting() {
  start.x = chance(50) ? "0" : start.x;
  bool isClosed = chance(40);
  return {[=, this](const State &now) -> State {
            std::string middle =
                chance(50) ? halve(apply(flagged("add"), now.x, now.y))
                           : apply("add", now.x, halve(apply(flagged("sub"), now.y, now.x)));
            std::string above = chance(92) ? apply(flagged("add"), middle, "1") : middle;
            std::string under =
                isClosed == chance(92) ? apply(flagged("add"), middle, "-1") : middle;
            return choose(unpredictable(), State{above, now.y}, State{now.x, under});
          },
          isClosed ? std::vector{"ule", "sle"} : std::vector{"ult", "slt"},
          [](const State &now) { return now; }};
}

Motions::Motion Motions::disguised() {
  const char *order = oneOf({"ult", "slt", "ne"});
  return {
      [=, this](const State &now) -> State {
        std::string type = nameOf(Narrow);
        std::string stepped = apply(flagged("add"), now.x, smallStep(Narrow).name);
        switch (below(5)) {
        case 0:
          return {apply("and", stepped, std::to_string((1 << (widthOf(Narrow) - 1)) - 1)), now.y};
        case 1:
          return {apply("ashr", apply("shl", stepped, "1"), "1"), now.y};
        case 2:
          stepped = define("zext i1 {} to {}", test(order, now.x, bound), type);
          return {apply(flagged("add"), now.x, stepped), now.y};
        case 3:
          return {choose(test("eq", now.x, "0"), "1", stepped), now.y};
        default:
          break;
        }
        std::string before = block;
        std::string inner = freshName("inner");
        line("br label {}", inner);
        startBlock(inner);
        line("{0}.x = phi {1} [ {2}, {3} ], [ {0}.next, {0} ]", inner, type, now.x, before);
        line("{0}.k = phi {1} [ 0, {2} ], [ {0}.l, {0} ]", inner, type, before);
        line("{0}.next = {1} {2} {0}.x, {3}", inner, flagged("add"), type, chance(70) ? "1" : "-1");
        line("{0}.l = add {1} {0}.k, 1", inner, type);
        guard(test("ult", inner + ".l", chance(70) ? "3" : other), false, inner);
        return {inner + ".next", now.y};
      },
      {order, order, "sgt", "ule"}};
}

Motions::Motion Motions::periodic() {
  return {[this](const State &now) -> State {
            switch (below(5)) {
            case 0:
              return {now.y, now.x};
            case 1:
              return {other, now.y};
            case 2:
              return {apply("or", apply("shl", now.x, "1"), "1"), now.y};
            case 3:
              return {arithmetic({now.x, Narrow}).name, apply("add", now.x, now.y)};
            default:
              return {apply(oneOf({"xor", "sub", "and", "or"}), other, now.x), now.y};
            }
          },
          {"ne", "eq", "ult", "sgt"}};
}

Motions::Motion Motions::drifting() {
  bool rises = chance(60);
  return {[=, this](const State &now) -> State {
            auto move = [&] {
              std::string amount =
                  chance(50) ? oneOf({"1", "2", "3", "0"})
                             : define("load {0}, ptr %memory, !range !{{{0} {1}, {0} -4}}",
                                      nameOf(Narrow), below(3));
              amount = amount[0] == '%' && chance(70) ? call("umin", amount, "3") : amount;
              return apply(flagged(rises == chance(95) ? "add" : "sub"), now.x, amount);
            };
            std::string first = move();
            if (chance(50))
              return {first, now.y};
            std::string second = move();
            return {choose(unpredictable(), first, second), now.y};
          },
          rises ? std::vector{"ult", "slt", "ule", "ne"} : std::vector{"ugt", "sgt", "sge", "ne"}};
}

Motions::Motion Motions::converging() {
  return {[this](const State &now) -> State {
            std::string opcode = flagged("add");
            std::string x = apply(opcode, now.x, oneOf({"1", "1", "1", "2", "-1"}));
            opcode = flagged("add");
            return {x, apply(opcode, now.y, oneOf({"-1", "-1", "-1", "-2", "1"}))};
          },
          {"ult", "slt", "ule", "sle", "ugt"},
          [](const State &now) { return now; }};
}

Motions::Motion Motions::striding() {
  for (std::string *end : {&start.x, &bound})
    if (chance(60))
      guard(test("eq", apply(oneOf({"urem", "srem"}), *end, "3"), "0"), true, "%done");
    else if (chance(30))
      *end = apply("mul", apply("udiv", *end, "3"), "3");
  return {[this](const State &now) -> State {
            if (chance(25))
              return {apply(flagged("sub"), now.x, other), now.y};
            return {apply("add", now.x, oneOf({"3", "3", "-3", "-1", "2"})), now.y};
          },
          {"ult", "slt", "ugt", "sgt", "ule", "uge"}};
}

} // namespace scevtrack::check
