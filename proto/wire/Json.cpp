#include "proto/wire/Json.h"

#include "proto/wire/Error.h"
#include "proto/wire/Parallel.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

namespace scevtrack {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string printAtOnce(const Message &message) {
  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  style.always_print_primitive_fields = true;
  std::string json;
  if (auto status = MessageToJsonString(message, &json, style); !status.ok())
    throw Error(Error::Internal, "cannot print JSON: {}", status.ToString());
  return json;
}

/// Null if there is none.
const FieldDescriptor *longListIn(const Message &message) {
  constexpr int fewestItems = 256;
  std::vector<const FieldDescriptor *> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor *field : fields)
    if (field->is_repeated() && field->message_type() && !field->is_map() &&
        message.GetReflection()->FieldSize(message, field) >= fewestItems)
      return field;
  return nullptr;
}

} // namespace

// The library first builds a tree many times the size of the text, so it is given a long list one
// item at a time.
std::string toJson(const Message &message) {
  const FieldDescriptor *list = longListIn(message);
  if (!list)
    return printAtOnce(message);
  const google::protobuf::Reflection &fields = *message.GetReflection();
  std::vector<std::string> items(fields.FieldSize(message, list));
  forEachIndex(items.size(), [&](size_t i) {
    items[i] = printAtOnce(fields.GetRepeatedMessage(message, list, static_cast<int>(i)));
  });

  std::unique_ptr<Message> rest(message.New());
  rest->CopyFrom(message);
  while (fields.FieldSize(*rest, list) > 1)
    fields.RemoveLast(rest.get(), list);
  std::string json = printAtOnce(*rest);
  // No string can hold this, since its quotes would be escaped.
  std::string shortList = fmt::format(R"("{}":[{}])", list->name(), items[0]);
  return json.replace(json.find(shortList), shortList.size(),
                      fmt::format(R"("{}":[{}])", list->name(), fmt::join(items, ",")));
}

} // namespace scevtrack
