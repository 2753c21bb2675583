#include "clients/cli/input/CompileCommands.h"

#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <span>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

/// Splits as a shell does, and expands nothing.
std::vector<std::string> splitCommand(std::string_view command) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    char c = command[i];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    bool escapes = c == '\\' && i + 1 < command.size() &&
                   (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(
                                                       command[i + 1]) != std::string_view::npos));
    if (escapes)
      words.back() += command[++i];
    else if (c == quote || (quote == 0 && (c == '"' || c == '\'')))
      quote = quote == 0 ? c : '\0';
    else
      words.back() += c;
  }
  return words;
}

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, word) > 0;
}

bool startsWithOneOf(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return word.starts_with(prefix); });
}

/// The file itself may be a link, and `#include "x.h"` looks beside the link.
fs::path resolve(const fs::path &path) {
  std::error_code none;
  return fs::weakly_canonical(path.parent_path(), none) / path.filename();
}

/// From the compiler on.
std::span<const std::string> withoutLaunchers(const Compilation &compilation) {
  std::span words = compilation.command.words;
  while (words.size() > 1 &&
         isOneOf(fs::path(words[0]).filename().native(), {"ccache", "sccache", "distcc", "icecc"}))
    words = words.subspan(1);
  return words;
}

} // namespace

std::vector<Compilation> readCompileCommands(const fs::path &file) {
  google::protobuf::ListValue entries;
  if (!google::protobuf::util::JsonStringToMessage(host::readText(file), &entries).ok())
    throw Error(Error::InvalidArgument, "{} is not a JSON array", file.string());
  std::vector<Compilation> compilations;
  for (const google::protobuf::Value &entry : entries.values()) {
    auto field = [&](const char *name) -> const google::protobuf::Value & {
      auto found = entry.struct_value().fields().find(name);
      return found == entry.struct_value().fields().end()
                 ? google::protobuf::Value::default_instance()
                 : found->second;
    };
    Compilation &compilation = compilations.emplace_back();
    host::Command &command = compilation.command;
    for (const google::protobuf::Value &word : field("arguments").list_value().values())
      command.words.push_back(word.string_value());
    if (command.words.empty())
      command.words = splitCommand(field("command").string_value());
    if (command.words.empty() || field("file").string_value().empty())
      throw Error(Error::InvalidArgument, "entry {} of {} lacks its file or its command",
                  compilations.size(), file.string());
    command.folder = fs::absolute(file).parent_path() / field("directory").string_value();
    compilation.source = resolve(command.folder / field("file").string_value());
  }
  return compilations;
}

std::optional<std::string> clangOf(const Compilation &compilation) {
  const std::string &compiler = withoutLaunchers(compilation)[0];
  bool isClang = fs::path(compiler).filename().native().find("clang") != std::string::npos;
  return isClang ? std::optional(compiler) : std::nullopt;
}

std::vector<std::string> portableOptionsOf(const Compilation &compilation) {
  std::span words = withoutLaunchers(compilation);
  std::vector<std::string> options;
  // The driver's name says whether a file that ends in .c is C++.
  if (fs::path(words[0]).filename().native().find("++") != std::string::npos)
    options.emplace_back("--driver-mode=g++");
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string &word = words[i];
    if (isOneOf(word, {"-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics"}))
      ++i;
    else if (startsWithOneOf(word, {"-X", "-mllvm"}) && i + 1 < words.size())
      options.insert(options.end(), {word, words[++i]});
    else if (!isOneOf(word, {"-c", "-S", "-E", "--", "--coverage", "-fsyntax-only"}) &&
             !startsWithOneOf(word,
                              {"-o", "--output=", "-M", "-Wp,-M", "-Werror", "-flto", "-ffat-lto",
                               "-fembed-bitcode", "-save-temps", "-ftime-trace", "-ftest-coverage",
                               "-fprofile-arcs", "-fsave-optimization-record", "-gsplit-dwarf"}) &&
             (word.starts_with('-') ||
              resolve(compilation.command.folder / word) != compilation.source))
      options.push_back(word);
  }
  return options;
}

} // namespace scevtrack::cli
