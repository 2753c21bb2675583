// How a corpus divides into projects.
#pragma once

#include <string>

namespace scevtrack::server {

/// The first `depth` folders of a module's path, or "." if it has none.
inline std::string projectOf(const std::string &path, unsigned depth) {
  size_t end = 0;
  for (size_t slash = 0; depth > 0 && (slash = path.find('/', end + 1)) != std::string::npos;
       --depth)
    end = slash;
  return end == 0 ? "." : path.substr(0, end);
}

} // namespace scevtrack::server
