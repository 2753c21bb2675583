// Small helpers for files and the environment.
#pragma once

#include <filesystem>
#include <string>

namespace scevtrack::host {

/// Owns a file descriptor.
class Descriptor {
public:
  /// Throws, with errno's message, if `descriptor` is negative.
  explicit Descriptor(int descriptor, const std::filesystem::path &name = "a temporary file");
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;
  ~Descriptor();

  int get() const { return descriptor; }
  /// All of it, wherever its position is.
  std::string contents() const;

private:
  int descriptor;
};

// These throw FailedPrecondition.
std::string readFile(const std::filesystem::path &path);
void writeFile(const std::filesystem::path &path, std::string_view content);
/// Only its owner may enter a folder that this creates.
void makePrivateFolder(const std::filesystem::path &folder);

/// Empty if it is not set.
std::string variable(const char *name);

} // namespace scevtrack::host
