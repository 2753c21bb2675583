#include "worker/check/generate/Draft.h"

namespace scevtrack::check {

Draft::Draft(uint64_t seed, unsigned leastWidth) : random(seed) {
  constexpr std::array widths{1U, 2U, 3U, 3U, 3U, 4U, 5U, 6U, 4U, 4U, 4U, 5U, 5U, 6U, 8U};
  narrowWidth = std::max(leastWidth, widths[below(widths.size())]);
  wideWidth = narrowWidth + 1 + below(narrowWidth < 6 ? 3 : 2);
}

void Draft::begin() {
  text = fmt::format("target datalayout = \"p:{}:8\"\ndefine void @f(", wideWidth);
  for (Type type : {Narrow, Narrow, Narrow, Wide, Wide, Pointer, Pointer}) {
    Value argument = offer(freshName("a"), type);
    text += fmt::format("{} {}{}, ", nameOf(type), chance(40) ? "noundef " : "", argument.name);
  }
  text += fmt::format("ptr noundef %memory) {} {{\n",
                      oneOf({"", "", "", "", "mustprogress", "mustprogress", "willreturn"}));
  startBlock("%entry");
}

std::string Draft::finish() {
  line("br label %done");
  return text + fmt::format(R"(done:
  ret void
}}
declare void @opaque()
declare void @use.{0}({0})
declare void @use.{1}({1})
)",
                            nameOf(Narrow), nameOf(Wide));
}

void Draft::branch(const std::string &test, bool stayIf, const std::string &stay,
                   const std::string &leave) {
  line("br i1 {}, label {}, label {}", test, stayIf ? stay : leave, stayIf ? leave : stay);
}

void Draft::guard(const std::string &test, bool stayIf, const std::string &leave) {
  std::string next = freshName("b");
  branch(test, stayIf, next, leave);
  startBlock(next);
}

const char *Draft::predicate() {
  return oneOf({"ult", "ult", "slt", "slt", "ne", "ne", "ne", "ugt", "sgt", "ule", "sle", "uge",
                "sge", "eq"});
}

Draft::Value Draft::pick(Type type) {
  std::vector<const Value *> candidates;
  for (const Value &value : available)
    if (value.type == type)
      candidates.push_back(&value);
  size_t first = below(candidates.size());
  return *candidates[std::max<size_t>(first, below(candidates.size()))];
}

Draft::Value Draft::constant(Type type) {
  int64_t half = int64_t{1} << (widthOf(type) - 1);
  int64_t any = below(2 * half);
  std::array<int64_t, 10> options{0, 0, 1, 2, -1, half - 1, half, any, any, any};
  return {std::to_string((options[below(options.size())] + half) % (2 * half) - half), type};
}

Draft::Value Draft::smallStep(Type type) {
  if (widthOf(type) < 4)
    return chance(70) ? Value{oneOf({"1", "1", "-1", "-2"}), type} : constant(type);
  return {
      oneOf({"1", "1", "1", "1", "-1", "-1", "-1", "2", "2", "-2", "3", "-3", "4", "-4", "6", "5"}),
      type};
}

Draft::Value Draft::derive(const Value &source) {
  if (source.type == Pointer) {
    if (chance(25))
      return offer(define("ptrtoint ptr {} to {}", source.name, nameOf(Wide)), Wide);
    Value index = operand(integerType());
    const char *flags = gepFlags();
    return offer(define("getelementptr {}{}, ptr {}, {} {}", flags,
                        oneOf({"i8", "i8", "i16", "[3 x i8]"}), source.name, nameOf(index.type),
                        index.name),
                 Pointer);
  }
  unsigned kind = below(20);
  if (kind < 10)
    return arithmetic(source);
  if (kind < 15)
    return convert(source);
  if (kind < 17)
    return intrinsic(source);
  if (kind < 19)
    return choice(source);
  return offer(define("freeze {} {}", nameOf(source.type), source.name), source.type);
}

Draft::Value Draft::arithmetic(const Value &a) {
  std::string opcode =
      oneOf({"add",  "add",  "add",  "add",  "sub",  "sub", "mul", "mul", "shl",         "lshr",
             "ashr", "udiv", "urem", "sdiv", "srem", "and", "and", "or",  "or disjoint", "xor"});
  bool isShift = opcode == "shl" || opcode.ends_with("shr");
  Value left = a;
  Value right = chance(35) ? smallStep(a.type) : operand(a.type);
  if (isShift && chance(85))
    right.name = std::to_string(below(std::min(widthOf(a.type), 4U)));
  else if (chance(15))
    std::swap(left, right);
  const char *flags = "";
  if (opcode == "add" || opcode == "sub" || opcode == "mul" || opcode == "shl")
    flags = wrapFlags();
  else if ((isShift || opcode.ends_with("div")) && chance(15))
    flags = "exact ";
  return offer(define("{} {}{} {}, {}", opcode, flags, nameOf(a.type), left.name, right.name),
               a.type);
}

Draft::Value Draft::convert(const Value &source) {
  Type other = source.type == Narrow ? Wide : Narrow;
  const char *opcode = other == Wide ? oneOf({"zext", "zext", "sext", "sext", "zext nneg"})
                                     : oneOf({"trunc", "trunc", "trunc nuw", "trunc nsw"});
  return offer(define("{} {} {} to {}", opcode, nameOf(source.type), source.name, nameOf(other)),
               other);
}

Draft::Value Draft::intrinsic(const Value &a) {
  std::string type = nameOf(a.type);
  if (chance(15)) {
    const char *name = oneOf({"abs", "abs", "ctlz", "cttz"});
    return offer(define("call {0} @llvm.{1}.{0}({0} {2}, i1 {3})", type, name, a.name, chance(50)),
                 a.type);
  }
  Value b = operand(a.type);
  const char *name =
      oneOf({"umin", "umax", "smin", "smax", "umin", "smax", "uadd.sat", "usub.sat", "sadd.sat"});
  return offer(define("call {0} @llvm.{1}.{0}({0} {2}, {0} {3})", type, name, a.name, b.name),
               a.type);
}

Draft::Value Draft::choice(const Value &a) {
  Value b = operand(a.type);
  std::string test = chance(70) ? compare(predicate(), a, b) : condition();
  Value ifTrue = chance(70) ? a : operand(a.type);
  Value ifFalse = chance(70) ? b : operand(a.type);
  if (chance(50))
    std::swap(ifTrue, ifFalse);
  return offer(
      define("select i1 {0}, {1} {2}, {1} {3}", test, nameOf(a.type), ifTrue.name, ifFalse.name),
      a.type);
}

std::string Draft::compare(const char *predicate, const Value &a, const Value &b) {
  return define("icmp {}{} {} {}, {}", chance(6) ? "samesign " : "", predicate, nameOf(a.type),
                a.name, b.name);
}

std::string Draft::condition() {
  Value a = pick(chance(92) ? integerType() : Pointer);
  if (a.type != Pointer && chance(12)) {
    const char *test =
        oneOf({"urem {0} {1}, 3", "srem {0} {1}, 3", "and {0} {1}, 1", "and {0} {1}, 3"});
    return compare("eq", {define(fmt::runtime(test), nameOf(a.type), a.name), a.type},
                   {"0", a.type});
  }
  Value b = operand(a.type);
  return compare(predicate(), a, b);
}

void Draft::effect() {
  Value value = pick(integerType());
  std::string type = nameOf(value.type);
  switch (below(7)) {
  case 0:
    line("call void @llvm.assume(i1 {})", condition());
    break;
  case 1:
    line("call void @opaque()");
    break;
  case 2:
    line("call void @use.{0}({0} noundef {1}) nounwind willreturn", type, value.name);
    break;
  case 3:
    line("store {} {}, ptr %memory", type, value.name);
    break;
  default:
    const char *kind = chance(50) ? "volatile " : "";
    std::string range = chance(30) ? fmt::format(", !range !{{{0} 0, {0} {1}}}", type,
                                                 1 + below((1U << widthOf(value.type)) - 1))
                                   : "";
    offer(define("load {}{}, ptr %memory{}", kind, type, range), value.type);
  }
}

} // namespace scevtrack::check
