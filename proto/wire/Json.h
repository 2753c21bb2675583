// The one JSON form of the schema's messages.
#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace scevtrack {

/// One line, with the schema's own field names. Only optional fields and messages can be absent.
std::string toJson(const google::protobuf::Message &message);

} // namespace scevtrack
