// Finds the files that a command's PATHs stand for.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace scevtrack::cli {

struct InputFile {
  /// Empty for standard input.
  std::filesystem::path path;
  /// Relative to the corpus's root.
  std::string label;
  /// An Object that was found in a folder rather than named by the user.
  bool discovered = false;
  /// Why a folder could not be listed.
  std::string error;
  /// Gives the text of a module that is no file.
  std::function<std::string()> produce = {};
};

struct Corpus {
  /// The deepest folder that holds all the PATHs.
  std::filesystem::path root;
  /// In order of label, each once.
  std::vector<InputFile> files;
};

/// "-" is standard input. Folders are searched for files that look like modules, and symbolic links
/// are followed, but into no folder twice.
Corpus discover(const std::vector<std::string> &paths);

/// The leading parts that two absolute paths share.
std::filesystem::path commonFolder(const std::filesystem::path &a, const std::filesystem::path &b);

/// An Object is an object file or a library, which may well hold no bitcode.
enum class FileKind : uint8_t { Ir, Object, Other };

FileKind kindByName(const std::filesystem::path &path);
bool startsLikeBitcode(std::string_view bytes);

} // namespace scevtrack::cli
