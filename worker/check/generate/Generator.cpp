// The control flow of generated functions. Draft supplies the arithmetic.
#include "worker/check/generate/Generator.h"

#include "worker/check/generate/Draft.h"
#include "worker/check/generate/Idioms.h"

#include <optional>
#include <regex>
#include <set>

namespace scevtrack::check {
namespace {

using Value = Draft::Value;

constexpr unsigned deepestNest = 3;

struct Counter {
  Value phi;
  Value start;
  /// The instruction that gives its next value, after the "=".
  std::string update;
  /// The name of the next value, once that has been computed.
  std::optional<Value> next;
  /// If set, the phi takes this counter's value instead of one of its own.
  std::optional<size_t> trails;
};

/// One loop that is being written.
struct Frame {
  std::string header;
  std::string exit;
  std::vector<Counter> counters;
  /// What the main test compares the first counter with, and how.
  Value bound;
  const char *predicate = nullptr;
  /// How many values are available outside the loop, and at its first exit.
  size_t invariants = 0;
  std::optional<std::vector<Value>> atExit;
};

// NOLINTBEGIN(misc-no-recursion): bounded by deepestNest.
class Generator : Draft {
public:
  using Draft::Draft;

  std::string module() {
    begin();
    do
      loop(1);
    while (chance(25));
    statements(3);
    return finish() + metadata;
  }

private:
  void statements(unsigned most) {
    for (unsigned left = below(most + 1); left > 0; --left) {
      unsigned kind = below(20);
      if (kind < 16)
        derive(pick(chance(90) ? integerType() : Pointer));
      else if (kind < 19)
        effect();
      else
        diamond();
    }
  }

  /// if (...) { ... }, with a phi. Its side may leave the function.
  void diamond() {
    Value a = pick(integerType());
    Value b = operand(a.type);
    std::string test = chance(50) ? compare(predicate(), a, b) : condition();
    std::string fork = block;
    std::string join = freshName("join");
    size_t outside = available.size();
    guard(test, chance(50), join);
    if (chance(50))
      derive(a);
    if (chance(15))
      guard(condition(), true, "%done");
    Value side = chance(50) ? b : pick(a.type);
    std::string sideBlock = block;
    line("br label {}", join);
    available.resize(outside);
    startBlock(join);
    offer(
        define("phi {} [ {}, {} ], [ {}, {} ]", nameOf(a.type), a.name, fork, side.name, sideBlock),
        a.type);
  }

  Value invariant(const Frame &frame, Type type) {
    std::vector<Value> inside(available.begin() + static_cast<ptrdiff_t>(frame.invariants),
                              available.end());
    available.resize(frame.invariants);
    Value value = operand(type);
    available.insert(available.end(), inside.begin(), inside.end());
    return value;
  }

  std::string updateOf(const Frame &frame, const Value &phi) {
    Type stepType = phi.type == Pointer ? Wide : phi.type;
    Value step = chance(75) ? smallStep(stepType) : invariant(frame, stepType);
    if (!frame.counters.empty() && frame.counters.back().phi.type == stepType && chance(15))
      step = frame.counters.back().phi;
    std::string type = nameOf(stepType);
    if (phi.type == Pointer)
      return fmt::format("getelementptr {}i8, ptr {}, {} {}", gepFlags(), phi.name, type,
                         step.name);
    if (chance(10))
      return fmt::format("{} {} {}, 1", oneOf({"lshr", "lshr", "ashr", "shl"}), type, phi.name);
    const char *opcode =
        oneOf({"add", "add", "add", "add", "add", "add", "add", "sub", "sub", "mul"});
    return fmt::format("{} {}{} {}, {}", opcode, wrapFlags(), type, phi.name, step.name);
  }

  /// The same step for another phi, with flags of its own. An engine may give both one expression.
  std::string imitate(const Counter &model, const Value &phi) {
    static const std::regex arithmetic(R"(^(add|sub|mul) (?:n[us]w )*(i\d+) [^,]+)");
    std::smatch parts;
    if (!std::regex_search(model.update, parts, arithmetic))
      return "";
    return fmt::format("{} {}{} {}{}", parts.str(1), oneOf({"", "nuw ", "nsw ", "nuw nsw "}),
                       parts.str(2), phi.name, parts.suffix().str());
  }

  void planCounters(Frame &frame) {
    do {
      Counter counter;
      bool isTwin = !frame.counters.empty() && chance(50);
      size_t model = isTwin ? below(frame.counters.size()) : 0;
      counter.start =
          isTwin ? frame.counters[model].start : operand(chance(88) ? integerType() : Pointer);
      counter.phi = {freshName("i"), counter.start.type};
      if (isTwin && chance(60))
        counter.update = imitate(frame.counters[model], counter.phi);
      if (counter.update.empty())
        counter.update = updateOf(frame, counter.phi);
      if (isTwin && model == 0 && chance(20))
        counter.trails = 0;
      frame.counters.push_back(counter);
    } while (frame.counters.size() < 4 && chance(55));
  }

  void advance(Counter &counter) {
    if (counter.next || counter.trails)
      return;
    counter.next = offer(define("{}", counter.update), counter.phi.type);
    // Some take a second step, or a trip through the other type.
    if (counter.phi.type == Pointer || !chance(10))
      return;
    Value last = *counter.next;
    bool isWidened = last.type == Narrow && chance(50);
    if (isWidened)
      last = convert(last);
    Value more = smallStep(last.type);
    last = offer(define("add {}{} {}, {}", wrapFlags(), nameOf(last.type), last.name, more.name),
                 last.type);
    counter.next = isWidened ? convert(last) : last;
  }

  Value subjectOfTest(Frame &frame, bool isMain) {
    Counter &counter = frame.counters[isMain ? 0 : below(frame.counters.size())];
    Value subject = counter.next && chance(85) ? *counter.next : counter.phi;
    for (unsigned odds = isMain ? 20 : 40; chance(odds);)
      subject = subject.type != Pointer && chance(50) ? convert(subject) : derive(subject);
    return subject;
  }

  /// True while the loop should go on.
  std::string loopTest(Frame &frame, bool isMain) {
    Value subject = subjectOfTest(frame, isMain);
    if (subject.type != Pointer && chance(4)) {
      std::string type = nameOf(subject.type);
      Value amount = smallStep(subject.type);
      std::string pair =
          define("call {{{0}, i1}} @llvm.{1}.with.overflow.{0}({0} {2}, {0} {3})", type,
                 oneOf({"sadd", "uadd", "ssub", "usub", "umul"}), subject.name, amount.name);
      offer(define("extractvalue {{{}, i1}} {}, 0", type, pair), subject.type);
      return define("xor i1 {}, true", define("extractvalue {{{}, i1}} {}, 1", type, pair));
    }
    if (isMain && subject.type == frame.bound.type)
      return compare(frame.predicate, subject, frame.bound);
    Value bound = chance(75) ? invariant(frame, subject.type) : pick(subject.type);
    if (chance(15))
      std::swap(subject, bound);
    return compare(predicate(), subject, bound);
  }

  void exitTest(Frame &frame, bool isMain) {
    const std::string &leave = isMain || chance(60) ? frame.exit : "%done";
    if (Value subject = frame.counters[0].phi; subject.type != Pointer && chance(6)) {
      std::string next = freshName("b");
      int first = static_cast<int>(below(3)) - 2;
      bool defaultStays = chance(70);
      const std::string &listed = defaultStays ? leave : next;
      line("switch {0} {1}, label {2} [ {0} {3}, label {5} {0} {4}, label {6} ]",
           nameOf(subject.type), subject.name, defaultStays ? next : leave, first, first + 1,
           listed, chance(50) ? listed : next);
      noteExit(frame, leave);
      startBlock(next);
      return;
    }
    std::string test = loopTest(frame, isMain);
    if (chance(15)) {
      std::string other = chance(80) ? loopTest(frame, false) : condition();
      const char *junction =
          oneOf({"and i1 {}, {}", "select i1 {}, i1 {}, i1 false", "select i1 {}, i1 {}, i1 false",
                 "or i1 {}, {}", "select i1 {}, i1 true, i1 {}"});
      test = define(fmt::runtime(junction), test, other);
    }
    noteExit(frame, leave);
    guard(test, chance(90), leave);
  }

  void noteExit(Frame &frame, const std::string &target) {
    if (target == frame.exit && !frame.atExit)
      frame.atExit = available;
  }

  void body(Frame &frame, unsigned depth) {
    unsigned stages = 1 + below(3);
    unsigned mainStage = chance(97) ? below(stages) : stages;
    for (unsigned stage = 0; stage < stages; ++stage) {
      statements(2);
      if (depth < deepestNest && chance(16 / depth))
        loop(depth + 1);
      for (Counter &counter : frame.counters)
        if (chance(stage + 1 == stages ? 80 : 30))
          advance(counter);
      if (stage == mainStage || chance(22))
        exitTest(frame, stage == mainStage);
    }
  }

  /// Ends the iteration, and adds what each phi takes from this latch.
  void latch(const Frame &frame, std::vector<std::string> &incoming,
             const std::string &properties) {
    std::vector<Counter> counters = frame.counters;
    for (size_t i = 0; i < counters.size(); ++i) {
      advance(counters[i]);
      Value next = counters[i].next.value_or(chance(50) ? counters[0].next.value_or(counters[0].phi)
                                                        : counters[0].phi);
      incoming[i] += fmt::format(", [ {}, {} ]", next.name, block);
    }
    line("br label {}{}", frame.header, properties);
  }

  std::string loopProperties() {
    if (!chance(15))
      return "";
    metadata += fmt::format("!{0} = distinct !{{!{0}, !{{!\"llvm.loop.mustprogress\"}}}}\n",
                            ++metadataNodes);
    return fmt::format(", !llvm.loop !{}", metadataNodes);
  }

  void loop(unsigned depth) {
    statements(3);
    Frame frame;
    frame.header = freshName("loop");
    frame.exit = freshName("exit");
    frame.invariants = available.size();
    planCounters(frame);
    frame.bound = operand(frame.counters[0].phi.type);
    frame.predicate = predicate();
    if (chance(40))
      guard(
          compare(chance(75) ? frame.predicate : predicate(), frame.counters[0].start, frame.bound),
          true, "%done");
    for (unsigned odds = 22; chance(odds);)
      guard(condition(), chance(80), "%done");

    std::string preheader = block;
    line("br label {}", frame.header);
    startBlock(frame.header);
    size_t phisAt = text.size();
    for (const Counter &counter : frame.counters)
      available.push_back(counter.phi);
    body(frame, depth);

    std::vector<std::string> incoming(frame.counters.size());
    std::string properties = loopProperties();
    if (chance(10)) {
      std::string other = freshName("latch");
      size_t shared = available.size();
      guard(condition(), true, other);
      latch(frame, incoming, properties);
      available.resize(shared);
      startBlock(other);
    }
    latch(frame, incoming, properties);

    std::string phis;
    for (size_t i = 0; i < incoming.size(); ++i) {
      const Counter &counter = frame.counters[i];
      phis += fmt::format("  {} = phi {} [ {}, {} ]{}\n", counter.phi.name,
                          nameOf(counter.phi.type), counter.start.name, preheader, incoming[i]);
    }
    text.insert(phisAt, phis);
    available.resize(frame.invariants);
    available = frame.atExit.value_or(available);
    startBlock(frame.exit);
  }

  std::string metadata;
  unsigned metadataNodes = 0;
};
// NOLINTEND(misc-no-recursion)

/// Drops the flags that an LLVM lacks, and declares the intrinsics, which it needs.
std::string inOlderDialect(std::string text, unsigned version) {
  struct Novelty {
    unsigned since;
    std::regex pattern;
  };
  static const auto novelties = std::to_array<Novelty>({
      {18, std::regex("(or|zext) (?:disjoint|nneg)")},
      {19, std::regex("(trunc|getelementptr|inbounds) (?:nuw|nsw|nusw)")},
      {20, std::regex("(icmp) samesign")},
  });
  for (const Novelty &novelty : novelties)
    if (version < novelty.since)
      text = std::regex_replace(text, novelty.pattern, "$1");

  static const std::regex call(R"(call (void|i\d+|\{.*\}) (@llvm[\w.]+)\((i\d+)[^,)]*(, i\d+)?)");
  std::set<std::string> declarations;
  for (std::sregex_iterator match(text.begin(), text.end(), call), end; match != end; ++match)
    declarations.insert(match->format("declare $1 $2($3$4)\n"));
  for (const std::string &declaration : declarations)
    text += declaration;
  return text;
}

} // namespace

std::string generateModule(uint64_t seed, unsigned llvmVersion) {
  std::string text = seed % 2 == 0 ? Generator(seed).module() : generateIdiom(seed);
  return llvmVersion < 20 ? inOlderDialect(std::move(text), llvmVersion) : text;
}

} // namespace scevtrack::check
