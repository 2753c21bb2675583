// Sets of verdicts. The verdicts themselves, with their names and directions, are the fields of
// Summary in comparison.proto.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

#include <array>

namespace scevtrack::server {

/// A field number of Summary, such as v1::Summary::kExactLostFieldNumber.
using Verdict = int;

class Verdicts {
public:
  Verdicts() = default;
  Verdicts(std::initializer_list<Verdict> verdicts) {
    for (Verdict verdict : verdicts)
      add(verdict);
  }

  /// Takes names of verdicts, "loss", "gain", "change" and "never". Throws on anything else.
  static Verdicts named(const std::string &name);
  static Verdicts withDirection(v1::Direction direction);

  void add(Verdict verdict) { bits |= uint64_t{1} << verdict; }
  Verdicts &operator|=(Verdicts other) {
    bits |= other.bits;
    return *this;
  }
  Verdicts operator&(Verdicts other) const { return fromBits(bits & other.bits); }
  Verdicts without(Verdicts other) const { return fromBits(bits & ~other.bits); }
  bool operator==(const Verdicts &) const = default;
  bool any() const { return bits != 0; }

  v1::Direction direction() const;
  /// Sorts losses first, the gravest ahead, then gains.
  int rank() const;
  void appendNames(google::protobuf::RepeatedPtrField<std::string> &names) const;

private:
  friend class VerdictCounts;

  static Verdicts fromBits(uint64_t bits) {
    Verdicts verdicts;
    verdicts.bits = bits;
    return verdicts;
  }
  std::vector<const google::protobuf::FieldDescriptor *> fields() const;

  uint64_t bits = 0;
};

/// How many changes have each verdict.
class VerdictCounts {
public:
  void add(Verdicts verdicts);

  v1::Summary summary() const;
  /// Only those that occur.
  void appendTo(google::protobuf::RepeatedPtrField<v1::Comparison::Count> &out) const;

private:
  std::array<uint32_t, 64> counts{};
};

} // namespace scevtrack::server
