#include "proto/wire/Json.h"

#include "proto/wire/Error.h"

#include <google/protobuf/util/json_util.h>

namespace scevtrack {

std::string toJson(const google::protobuf::Message &message) {
  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  style.always_print_primitive_fields = true;
  std::string json;
  if (auto status = MessageToJsonString(message, &json, style); !status.ok())
    throw Error(Error::Internal, "cannot print JSON: {}", status.ToString());
  return json;
}

} // namespace scevtrack
