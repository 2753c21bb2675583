// Small helpers for files and the environment.
#pragma once

#include <sys/stat.h>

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
  /// All of a file, wherever its position is, or what is left in a pipe.
  std::string contents() const;

private:
  int descriptor;
};

/// A file that appears whole, and on the disk, or not at all. It keeps the mode and owner of any
/// that it replaces, and is otherwise private. Meanwhile it is FILE.part. All calls throw
/// FailedPrecondition.
class Replacement {
public:
  explicit Replacement(const std::filesystem::path &file);
  ~Replacement();

  void write(std::string_view bytes);
  void commit();

private:
  std::filesystem::path file;
  std::filesystem::path part;
  Descriptor descriptor;
};

// These throw FailedPrecondition.
std::string readFile(const std::filesystem::path &path);
/// Without a byte-order mark.
std::string readText(const std::filesystem::path &path);
void writeFile(const std::filesystem::path &path, std::string_view content);
/// Only its owner may enter a folder that this creates.
void makePrivateFolder(const std::filesystem::path &folder);

/// Changes whenever the file does. Empty for a file that is gone.
std::string stampOf(const std::filesystem::path &file);
std::string stampOf(const struct stat &status);

/// Empty if it is not set.
std::string variable(const char *name);

} // namespace scevtrack::host
