#include "server/compare/Verdicts.h"

#include "proto/wire/Error.h"

#include <fmt/format.h>

#include <bit>

namespace scevtrack::server {
namespace {

using Field = google::protobuf::FieldDescriptor;

Verdicts everyVerdict() {
  Verdicts all;
  for (int i = 0; i < v1::Summary::descriptor()->field_count(); ++i)
    all.add(v1::Summary::descriptor()->field(i)->number());
  return all;
}

} // namespace

Verdicts Verdicts::named(const std::string &name) {
  if (const Field *field = v1::Summary::descriptor()->FindFieldByName(name))
    return {field->number()};
  if (name == "loss" || name == "gain")
    return withDirection(name == "loss" ? v1::LOSS : v1::GAIN);
  if (name == "change" || name == "any")
    return everyVerdict();
  if (name == "never")
    return {};
  google::protobuf::RepeatedPtrField<std::string> names;
  everyVerdict().appendNames(names);
  throw Error(Error::InvalidArgument,
              "there is no verdict '{}'; use loss, gain, change, cost, never or one of: {}", name,
              fmt::join(names, ", "));
}

Verdicts Verdicts::withDirection(v1::Direction direction) {
  static const auto sets = [] {
    std::array<Verdicts, v1::Direction_ARRAYSIZE> all;
    for (const Field *field : everyVerdict().fields())
      all[field->options().GetExtension(v1::direction)].add(field->number());
    return all;
  }();
  return sets[direction];
}

v1::Direction Verdicts::direction() const {
  if ((*this & withDirection(v1::LOSS)).any())
    return v1::LOSS;
  return (*this & withDirection(v1::GAIN)).any() ? v1::GAIN : v1::NEUTRAL;
}

int Verdicts::rank() const {
  const google::protobuf::Descriptor &summary = *v1::Summary::descriptor();
  for (int i = 0; i < summary.field_count(); ++i)
    if (bits >> summary.field(i)->number() & 1)
      return i;
  return -1;
}

void Verdicts::appendNames(google::protobuf::RepeatedPtrField<std::string> &names) const {
  for (const Field *field : fields())
    *names.Add() = field->name();
}

/// In the order of their declaration.
std::vector<const Field *> Verdicts::fields() const {
  const google::protobuf::Descriptor &summary = *v1::Summary::descriptor();
  std::vector<const Field *> members;
  for (int i = 0; i < summary.field_count(); ++i)
    if (bits >> summary.field(i)->number() & 1)
      members.push_back(summary.field(i));
  return members;
}

void VerdictCounts::add(Verdicts verdicts) {
  for (uint64_t bits = verdicts.bits; bits != 0; bits &= bits - 1)
    ++counts[std::countr_zero(bits)];
}

v1::Summary VerdictCounts::summary() const {
  v1::Summary summary;
  for (const Field *field : everyVerdict().fields())
    v1::Summary::GetReflection()->SetUInt32(&summary, field, counts[field->number()]);
  return summary;
}

void VerdictCounts::appendTo(google::protobuf::RepeatedPtrField<v1::Comparison::Count> &out) const {
  for (const Field *field : everyVerdict().fields())
    if (counts[field->number()] > 0) {
      v1::Comparison::Count &count = *out.Add();
      count.set_verdict(field->name());
      count.set_direction(Verdicts{field->number()}.direction());
      count.set_changes(counts[field->number()]);
    }
}

} // namespace scevtrack::server
