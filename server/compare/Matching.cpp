#include "server/compare/Matching.h"

#include "proto/answers/Hash.h"

#include <algorithm>
#include <map>

namespace scevtrack::server {
namespace {

/// Pairs off the items of two sides in rounds, each by a key of its own.
class Matcher {
public:
  enum class Groups : uint8_t { Any, OfEqualSize };

  Matcher(size_t baseSize, size_t nextSize) : baseTaken(baseSize), partners(nextSize) {}

  /// Among the items still single, pairs those with equal keys, in order.
  template <class BaseKey, class NextKey>
  void pairBy(BaseKey baseKey, NextKey nextKey, Groups which) {
    if (pairIfAlike(baseKey, nextKey))
      return;
    using Members = std::vector<size_t>;
    std::map<decltype(baseKey(0)), std::pair<Members, Members>> groups;
    for (size_t i = 0; i < baseTaken.size(); ++i)
      if (!baseTaken[i])
        groups[baseKey(i)].first.push_back(i);
    for (size_t i = 0; i < partners.size(); ++i)
      if (!partners[i])
        groups[nextKey(i)].second.push_back(i);
    for (const auto &[key, group] : groups) {
      const auto &[base, next] = group;
      if (which == Groups::Any || base.size() == next.size())
        for (size_t i = 0; i < std::min(base.size(), next.size()); ++i)
          pair(base[i], next[i]);
    }
  }

  void pair(size_t base, size_t next) {
    baseTaken[base] = true;
    partners[next] = base;
  }

  bool isDone() const { return std::ranges::all_of(partners, &std::optional<size_t>::has_value); }
  std::optional<size_t> partnerOf(size_t next) const { return partners[next]; }

  std::vector<Match> matches() const {
    std::vector<Match> all;
    all.reserve(partners.size());
    for (size_t i = 0; i < partners.size(); ++i)
      all.push_back({partners[i], i});
    for (size_t i = 0; i < baseTaken.size(); ++i)
      if (!baseTaken[i])
        all.push_back({i, std::nullopt});
    return all;
  }

private:
  /// The usual case: nothing is paired yet, and both sides have the same keys in the same order.
  template <class BaseKey, class NextKey> bool pairIfAlike(BaseKey baseKey, NextKey nextKey) {
    if (baseTaken.size() != partners.size())
      return false;
    for (size_t i = 0; i < partners.size(); ++i)
      if (partners[i] || baseKey(i) != nextKey(i))
        return false;
    for (size_t i = 0; i < partners.size(); ++i)
      pair(i, i);
    return true;
  }

  std::vector<bool> baseTaken;
  std::vector<std::optional<size_t>> partners;
};

/// For each loop, a hash of its body that is the same under every engine.
std::vector<uint64_t> bodiesOf(const answers::Function &function) {
  std::vector<uint64_t> bodies(function.loops.size());
  for (const answers::Value &value : function.values) {
    // Slot numbers, and the digits that make a name unique, shift with any edit.
    std::string_view name = function.symbol(value.symbol).name;
    name = name.substr(0, name.find_last_not_of("0123456789") + 1);
    bodies[value.loop] =
        answers::mix(answers::mix(bodies[value.loop], std::hash<std::string_view>()(name)),
                     function.dag[value.expression].width);
  }
  return bodies;
}

/// Pairs loops that stand on one line, once each new loop's shift is taken off. A loop without a
/// shift, or without a line, stays single.
void pairByLine(Matcher &matcher, const answers::Function &base, const answers::Function &next,
                const std::vector<std::optional<int64_t>> &shifts) {
  using Limits = std::numeric_limits<int64_t>;
  auto place = [](const answers::Loop &loop, std::optional<int64_t> shift, int64_t nowhere) {
    return std::tuple(std::string_view(loop.file),
                      shift && loop.line != 0 ? loop.line - *shift : nowhere, loop.depth);
  };
  matcher.pairBy([&](size_t i) { return place(base.loops[i], 0, Limits::min()); },
                 [&](size_t i) { return place(next.loops[i], shifts[i], Limits::max()); },
                 Matcher::Groups::OfEqualSize);
}

/// An edit shifts the lines below it, so a loop is looked for where its nearest neighbour with a
/// partner leads: the one before it, then the one after. Failing both, it may not have moved.
void pairByLocation(Matcher &matcher, const answers::Function &base,
                    const answers::Function &next) {
  size_t count = next.loops.size();
  std::vector<std::optional<int64_t>> shifts(count);
  std::optional<int64_t> shift;
  for (bool forwards : {true, false}) {
    shift.reset();
    for (size_t step = 0; step < count; ++step) {
      size_t i = forwards ? step : count - 1 - step;
      if (std::optional<size_t> partner = matcher.partnerOf(i))
        shift = int64_t{next.loops[i].line} - base.loops[*partner].line;
      shifts[i] = shift;
    }
    pairByLine(matcher, base, next, shifts);
  }
  if (!shift)
    pairByLine(matcher, base, next, std::vector<std::optional<int64_t>>(count, 0));
}

} // namespace

std::vector<Match> matchFunctions(const answers::Module &base, const answers::Module &next) {
  Matcher matcher(base.size(), next.size());
  matcher.pairBy([&](size_t i) { return std::string_view(base[i].name); },
                 [&](size_t i) { return std::string_view(next[i].name); }, Matcher::Groups::Any);
  return matcher.matches();
}

std::vector<Match> matchLoops(const answers::Function &base, const answers::Function &next) {
  using answers::Function;
  Matcher matcher(base.loops.size(), next.loops.size());
  auto round = [&](auto key, Matcher::Groups which) {
    matcher.pairBy([&](size_t i) { return key(base, base.loops[i]); },
                   [&](size_t i) { return key(next, next.loops[i]); }, which);
  };
  auto shape = [](const Function &function, const answers::Loop &loop) {
    return function.symbol(loop.header).key >> answers::loopOrdinalBits;
  };
  auto depth = [](const Function &, const answers::Loop &loop) { return loop.depth; };
  auto header = [](const Function &function, const answers::Loop &loop) {
    return std::pair(std::string_view(function.symbol(loop.header).name), loop.depth);
  };

  // Ordinals are trusted only where no loop of that shape came or went.
  round(shape, Matcher::Groups::OfEqualSize);
  if (matcher.isDone())
    return matcher.matches();
  std::vector<uint64_t> baseBodies = bodiesOf(base);
  std::vector<uint64_t> nextBodies = bodiesOf(next);
  auto body = [&](const Function &function, const answers::Loop &loop) {
    return std::pair((&function == &base ? baseBodies : nextBodies)[&loop - function.loops.data()],
                     loop.depth);
  };
  round(
      [&](const Function &function, const answers::Loop &loop) {
        return std::pair(shape(function, loop), body(function, loop));
      },
      Matcher::Groups::OfEqualSize);
  round(body, Matcher::Groups::OfEqualSize);
  pairByLocation(matcher, base, next);
  round(depth, Matcher::Groups::OfEqualSize);
  round(
      [&](const Function &function, const answers::Loop &loop) {
        return std::pair(shape(function, loop), header(function, loop));
      },
      Matcher::Groups::Any);
  round(shape, Matcher::Groups::Any);
  round(header, Matcher::Groups::Any);
  return matcher.matches();
}

std::vector<Match> matchKeys(std::span<const uint64_t> base, std::span<const uint64_t> next) {
  Matcher matcher(base.size(), next.size());
  matcher.pairBy([&](size_t i) { return base[i]; }, [&](size_t i) { return next[i]; },
                 Matcher::Groups::Any);
  return matcher.matches();
}

} // namespace scevtrack::server
