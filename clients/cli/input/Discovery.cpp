#include "clients/cli/input/Discovery.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <optional>
#include <set>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

/// Symbolic links are left as they are, so that labels are what the user sees.
fs::path absoluteName(const fs::path &path) {
  fs::path name = fs::absolute(path).lexically_normal();
  return name.has_filename() ? name : name.parent_path();
}

bool looksLikeModule(const fs::directory_entry &entry) {
  std::error_code error;
  bool byName = kindByName(entry.path()) != FileKind::Other;
  // A dangling link is reported, while a pipe or a device would block.
  if (!entry.is_regular_file(error))
    return !entry.exists(error) && byName;
  if (byName)
    return true;
  std::string magic(4, '\0');
  std::ifstream(entry.path(), std::ios::binary).read(magic.data(), std::ssize(magic));
  return startsLikeBitcode(magic);
}

class Walker {
public:
  explicit Walker(std::vector<InputFile> &files) : files(files) {}

  void add(const fs::path &folder, const std::string &label) {
    folders.emplace_back(folder, label);
  }

  void walk() {
    // Links wait, so that a folder goes by its real name where it has one.
    while (!folders.empty() || !links.empty()) {
      auto &queue = folders.empty() ? links : folders;
      auto [folder, label] = std::move(queue.front());
      queue.pop_front();
      try {
        if (visited.insert(fs::canonical(folder)).second)
          list(folder, label);
      } catch (const fs::filesystem_error &error) {
        files.push_back({folder, label, true, "cannot list the folder: " + error.code().message()});
      }
    }
  }

private:
  void list(const fs::path &folder, const std::string &label) {
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    // Paths are slow to compare and to join.
    std::ranges::sort(entries, {}, [](const fs::directory_entry &entry) -> const std::string & {
      return entry.path().native();
    });
    std::string prefix = label == "." ? "" : label + '/';
    for (const fs::directory_entry &entry : entries) {
      fs::path name = entry.path().filename();
      std::string entryLabel = prefix + name.native();
      if (std::error_code error; entry.is_directory(error)) {
        if (name != ".git")
          (entry.is_symlink() ? links : folders).emplace_back(entry.path(), entryLabel);
      } else if (looksLikeModule(entry)) {
        files.push_back({entry.path(), entryLabel, kindByName(name) == FileKind::Object, ""});
      }
    }
  }

  std::vector<InputFile> &files;
  std::deque<std::pair<fs::path, std::string>> folders;
  std::deque<std::pair<fs::path, std::string>> links;
  std::set<fs::path> visited;
};

bool isFolder(const fs::path &path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

} // namespace

fs::path commonFolder(const fs::path &a, const fs::path &b) {
  fs::path common;
  for (auto part = a.begin(), end = std::ranges::mismatch(a, b).in1; part != end; ++part)
    common /= *part;
  return common;
}

Corpus discover(const std::vector<std::string> &paths) {
  Corpus corpus;
  std::set<std::string> named(paths.begin(), paths.end());
  if (named.erase("-") != 0)
    corpus.files.push_back({{}, "<stdin>", false, ""});

  for (const std::string &path : named) {
    fs::path folder = isFolder(path) ? absoluteName(path) : absoluteName(path).parent_path();
    corpus.root = corpus.root.empty() ? folder : commonFolder(corpus.root, folder);
  }
  Walker walker(corpus.files);
  for (const std::string &path : named) {
    fs::path label = absoluteName(path).lexically_relative(corpus.root);
    if (isFolder(path))
      walker.add(path, label);
    else
      corpus.files.push_back({path, label, false, ""});
  }
  walker.walk();

  // Of a file that was both named and found, the named one comes first and stays.
  std::ranges::stable_sort(corpus.files, {}, &InputFile::label);
  auto repeats = std::ranges::unique(corpus.files, {}, &InputFile::label);
  corpus.files.erase(repeats.begin(), repeats.end());
  return corpus;
}

FileKind kindByName(const fs::path &path) {
  fs::path name = absl::AsciiStrToLower(path.filename().string());
  // macOS leaves a "._x.bc" of file attributes beside each "x.bc" that it copies.
  if (name.native().starts_with("._"))
    return FileKind::Other;
  if (name.extension() == ".gz" || name.extension() == ".zst" || name.extension() == ".zstd")
    name = name.stem();
  fs::path suffix = name.extension();
  if (suffix == ".ll" || suffix == ".bc")
    return FileKind::Ir;
  return suffix == ".o" || suffix == ".a" || suffix == ".rlib" ? FileKind::Object : FileKind::Other;
}

bool startsLikeBitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B");
}

} // namespace scevtrack::cli
