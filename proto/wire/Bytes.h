// Digests and encodings of byte strings.
#pragma once

#include <string>
#include <string_view>

namespace scevtrack {

/// The 32 bytes by which modules and answers are stored.
std::string sha256(std::string_view bytes);

std::string toHex(std::string_view bytes);

/// Makes a name fit for a protobuf string: a byte that is no part of valid UTF-8 becomes "\XX".
std::string toUtf8(std::string_view bytes);

/// One zstd frame.
std::string compress(std::string_view bytes);
/// Throws if the frame is damaged or holds more than a module may.
std::string decompress(std::string_view frame);

} // namespace scevtrack
