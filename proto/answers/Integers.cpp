#include "proto/answers/Integers.h"

#include <algorithm>

namespace scevtrack::answers {
namespace {

mpz_class modulo(mpz_class value, uint32_t width) {
  mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), width);
  return value;
}

bool isZero(Words value) {
  return std::ranges::all_of(value, [](int64_t word) { return word == 0; });
}

} // namespace

mpz_class asSigned(Words value) {
  constexpr int leastSignificantFirst = -1;
  mpz_class result;
  mpz_import(result.get_mpz_t(), value.size(), leastSignificantFirst, sizeof(int64_t),
             /*endian=*/0, /*nails=*/0, value.data());
  if (value.back() < 0)
    result -= mpz_class(1) << (64 * value.size());
  return result;
}

mpz_class asUnsigned(Words value, uint32_t width) { return modulo(asSigned(value), width); }

bool isEmpty(const Range &range) { return isZero(range.lower) && isZero(range.upper); }

bool isFull(const Range &range) {
  return std::ranges::equal(range.lower, range.upper) && !isZero(range.lower);
}

bool contains(const Range &outer, const Range &inner) {
  if (isEmpty(inner) || isFull(outer))
    return true;
  if (isFull(inner))
    return false;
  auto fitsBy = [&](auto distance) {
    auto room = distance(outer.lower, outer.upper);
    auto offset = distance(outer.lower, inner.lower);
    return offset <= room && distance(inner.lower, inner.upper) <= room - offset;
  };
  if (outer.width <= 64)
    return fitsBy([&](Words from, Words to) {
      return (static_cast<uint64_t>(to[0]) - static_cast<uint64_t>(from[0])) << (64 - outer.width);
    });
  return fitsBy(
      [&](Words from, Words to) { return modulo(asSigned(to) - asSigned(from), outer.width); });
}

} // namespace scevtrack::answers
