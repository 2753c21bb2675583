// The loop around a Motion: where its test stands, how the test is written, and what else may end
// it.
#include "worker/check/generate/Idioms.h"

#include "worker/check/generate/Motions.h"

namespace scevtrack::check {
namespace {

class Idiom : Motions {
public:
  explicit Idiom(uint64_t seed) : Motions(seed) {}

  std::string module() {
    begin();
    line("%object = alloca [{} x i8], align 1", 1 + below(size_t{1} << (widthOf(Wide) - 2)));
    for (unsigned odds = 40; chance(odds);)
      derive(pick(Narrow));
    motion = pickMotion();
    stay = chance(88) ? motion.predicates[below(motion.predicates.size())] : predicate();
    if (chance(25))
      guard(passes(start), true, "%done");
    while (chance(25))
      guard(condition(), true, "%done");
    loop();
    return finish();
  }

private:
  std::string passes(const State &state) {
    State sides = motion.sides ? motion.sides(state) : State{state.x, bound};
    if (!chance(10))
      return test(stay, sides.x, sides.y);
    const char *extension = oneOf({"zext", "sext"});
    for (std::string *side : {&sides.x, &sides.y})
      *side = define("{} {} {} to {}", extension, nameOf(Narrow), *side, nameOf(Wide));
    return compare(stay, {sides.x, Wide}, {sides.y, Wide});
  }

  /// On the plain counter, or on anything.
  std::string otherTest() {
    return chance(75) ? test(oneOf({"ult", "ult", "ne", "slt"}), "%k", chance(50) ? other : "3")
                      : condition();
  }

  void leaveUnless(const std::string &goOn) {
    if (!chance(20)) {
      guard(goOn, true, "%exit");
      return;
    }
    // Through a flag, with a further test in between.
    std::string join = freshName("join");
    std::string incoming = fmt::format("[ 0, {} ]", block);
    guard(goOn, true, join);
    if (chance(40)) {
      incoming += fmt::format(", [ {}, {} ]", below(2), block);
      guard(otherTest(), true, join);
    }
    bool isBoolean = chance(50);
    std::string last = isBoolean && chance(50) ? otherTest() : "1";
    incoming += fmt::format(", [ {}, {} ]", last, block);
    line("br label {}", join);
    startBlock(join);
    std::string flag = define("phi i{} {}", isBoolean ? 1 : 2, incoming);
    std::string next = freshName("b");
    line("switch i{0} {1}, label %exit [ i{0} 1, label {2} ]", isBoolean ? 1 : 2, flag, next);
    startBlock(next);
  }

  void mainExit(const State &state) {
    std::string goOn = passes(state);
    if (chance(20)) {
      std::string second = chance(60) ? otherTest() : test(predicate(), state.x, bound);
      if (chance(50))
        std::swap(goOn, second);
      goOn = define(fmt::runtime(oneOf({"and i1 {}, {}", "select i1 {}, i1 {}, i1 false"})), goOn,
                    second);
    }
    leaveUnless(goOn);
  }

  void interlude(const State &state) {
    if (chance(10))
      effect();
    if (chance(12))
      leaveUnless(otherTest());
    if (chance(10)) {
      Value index{chance(60) ? "%k" : state.x, Narrow};
      index = chance(70) ? convert(index) : index;
      const char *flags = gepFlags();
      line("store i8 0, ptr {}",
           define("getelementptr {}{}, ptr %object, {} {}", flags, oneOf({"i8", "i8", "i16"}),
                  nameOf(index.type), index.name));
    }
    if (chance(8)) {
      std::string join = freshName("join");
      guard(condition(), true, join);
      branch(chance(50) ? test(predicate(), state.x, bound) : otherTest(), true, join, "%exit");
      startBlock(join);
    }
  }

  void loop() {
    std::string preheader = block;
    line("br label %loop");
    startBlock("%loop");
    size_t phisAt = text.size();
    State now{"%x", "%y"};
    bool testsFirst = chance(50);
    interlude(now);
    if (testsFirst)
      mainExit(now);
    State next = motion.step(now);
    line("%k.next = {} {} %k, 1", std::string("add ") + wrapFlags(), nameOf(Narrow));
    interlude(next);

    // With two latches, each has a copy of the test, or nearly.
    std::vector<std::string> latches;
    std::string second = chance(12) ? freshName("latch") : "";
    size_t shared = available.size();
    if (!second.empty())
      guard(condition(), true, second);
    for (int left = second.empty() ? 1 : 2; left-- > 0;) {
      if (!testsFirst && second.empty())
        mainExit(next);
      else if (!testsFirst && chance(95))
        guard(passes(next), true, "%exit");
      latches.push_back(block);
      line("br label %loop");
      available.resize(shared);
      startBlock(left > 0 ? second : "%exit");
    }

    std::string phis;
    for (auto [name, first, later] : {std::array<std::string, 3>{"%x", start.x, next.x},
                                      {"%y", start.y, next.y},
                                      {"%k", "0", "%k.next"}}) {
      phis += fmt::format("  {} = phi {} [ {}, {} ]", name, nameOf(Narrow), first, preheader);
      for (const std::string &latch : latches)
        phis += fmt::format(", [ {}, {} ]", later, latch);
      phis += '\n';
    }
    text.insert(phisAt, phis);
  }

  Motion motion;
  const char *stay = nullptr;
};

} // namespace

std::string generateIdiom(uint64_t seed) { return Idiom(seed).module(); }

} // namespace scevtrack::check
