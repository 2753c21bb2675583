// A function that is being generated: its text so far, and the values that can be used next.
#pragma once

#include <fmt/core.h>

#include <array>
#include <random>
#include <string>
#include <vector>

namespace scevtrack::check {

/// Calls that draw from `random` never share an expression, since C++ leaves their order open.
class Draft {
public:
  /// A pointer is as wide as Wide.
  enum Type : uint8_t { Narrow, Wide, Pointer };
  struct Value {
    std::string name;
    Type type;
  };

  explicit Draft(uint64_t seed, unsigned leastWidth = 1);

  /// Opens @f and its entry block.
  void begin();
  /// Ends the current block, and returns the module. Any block may leave through %done.
  std::string finish();

  // Dice.
  unsigned below(size_t limit) { return random() % limit; }
  bool chance(unsigned percent) { return below(100) < percent; }
  const char *oneOf(std::initializer_list<const char *> options) {
    return options.begin()[below(options.size())];
  }
  Type integerType() { return chance(75) ? Narrow : Wide; }
  const char *predicate();
  /// Such as "nsw ".
  const char *wrapFlags() {
    return oneOf({"", "", "", "nsw ", "nsw ", "nuw ", "nuw ", "nuw nsw "});
  }
  const char *gepFlags() {
    return oneOf({"", "inbounds ", "inbounds ", "nusw ", "nuw ", "inbounds nuw "});
  }

  // Text.
  unsigned widthOf(Type type) const { return type == Narrow ? narrowWidth : wideWidth; }
  std::string nameOf(Type type) const {
    return type == Pointer ? "ptr" : fmt::format("i{}", widthOf(type));
  }
  std::string freshName(const char *stem) { return fmt::format("%{}{}", stem, names++); }
  template <class... Args> void line(fmt::format_string<Args...> format, Args &&...args) {
    text += "  " + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  /// Emits an instruction and returns its name, without making it available.
  template <class... Args> std::string define(fmt::format_string<Args...> format, Args &&...args) {
    std::string name = freshName("v");
    line("{} = {}", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }
  void startBlock(const std::string &label) {
    text += label.substr(1) + ":\n";
    block = label;
  }

  void branch(const std::string &test, bool stayIf, const std::string &stay,
              const std::string &leave);
  /// Goes on in a new block if `test` is `stayIf`.
  void guard(const std::string &test, bool stayIf, const std::string &leave);

  // Values. The most recent are the likeliest.
  Value offer(std::string name, Type type) {
    return available.emplace_back(Value{std::move(name), type});
  }
  Value pick(Type type);
  Value constant(Type type);
  Value smallStep(Type type);
  Value operand(Type type) { return type != Pointer && chance(35) ? constant(type) : pick(type); }

  // Instructions.
  /// Something computed from `source`.
  Value derive(const Value &source);
  Value convert(const Value &source);
  Value arithmetic(const Value &a);
  std::string compare(const char *predicate, const Value &a, const Value &b);
  /// An i1 that compares available values.
  std::string condition();
  /// A call, a load or an assume.
  void effect();

  std::string text;
  std::string block;
  /// What dominates the current block.
  std::vector<Value> available;

private:
  Value intrinsic(const Value &a);
  Value choice(const Value &a);

  std::mt19937_64 random;
  unsigned names = 0;
  unsigned narrowWidth;
  unsigned wideWidth;
};

} // namespace scevtrack::check
