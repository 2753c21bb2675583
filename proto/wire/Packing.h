// Converts answers to and from the form of packed.proto.
#pragma once

#include "proto/answers/Answers.h"

namespace scevtrack {

/// Equal answers give equal bytes.
std::string pack(const answers::Module &module);

// The same in two steps, so that threads can share the first.
std::vector<std::string> packFunctions(const answers::Module &module);
std::string pack(const std::vector<std::string> &pieces);

/// Throws unless the bytes hold well-formed answers, in which every index is in range.
answers::Module unpack(std::string_view bytes);

} // namespace scevtrack
