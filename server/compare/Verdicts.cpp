#include "server/compare/Verdicts.h"

#include "proto/wire/Error.h"

#include <fmt/format.h>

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
  Verdicts verdicts;
  for (const Field *field : everyVerdict().fields())
    if (field->options().GetExtension(v1::direction) == direction)
      verdicts.add(field->number());
  return verdicts;
}

v1::Direction Verdicts::direction() const {
  static const Verdicts losses = withDirection(v1::LOSS);
  static const Verdicts gains = withDirection(v1::GAIN);
  if ((*this & losses).any())
    return v1::LOSS;
  return (*this & gains).any() ? v1::GAIN : v1::NEUTRAL;
}

int Verdicts::rank() const { return any() ? fields().front()->index() : -1; }

void Verdicts::appendNames(google::protobuf::RepeatedPtrField<std::string> &names) const {
  for (const Field *field : fields())
    *names.Add() = field->name();
}

void Verdicts::countIn(v1::Summary &summary) const {
  const google::protobuf::Reflection &reflection = *v1::Summary::GetReflection();
  for (const Field *field : fields())
    reflection.SetUInt32(&summary, field, reflection.GetUInt32(summary, field) + 1);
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

} // namespace scevtrack::server
