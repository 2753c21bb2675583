#include "clients/cli/input/Waivers.h"

#include "clients/cli/output/Answers.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <fstream>

namespace scevtrack::cli {
namespace {

constexpr size_t largestFile = 16 * limits::mebibyte;
constexpr size_t idDigits = 16;

bool isHexadecimal(std::string_view text) {
  return std::ranges::all_of(text, absl::ascii_isxdigit);
}

std::string escaped(const std::string &name) {
  std::string word;
  for (char c : absl::StrReplaceAll(name, {{"\\", "\\5C"}, {"\u00a0", "\\C2\\A0"}}))
    word += c == ' ' || c == '#' ? fmt::format("\\{:02X}", c) : std::string(1, c);
  return word;
}

std::string unescaped(const std::string &word) {
  std::string name;
  for (size_t i = 0; i < word.size(); ++i)
    if (word[i] == '\\' && i + 2 < word.size() && isHexadecimal(word.substr(i + 1, 2)))
      name += absl::HexStringToBytes(word.substr(std::exchange(i, i + 2) + 1, 2));
    else
      name += word[i];
  return toUtf8(name);
}

std::string readText(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> block{}; file && text.size() <= largestFile;)
    text.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (text.size() > largestFile)
    throw Error(Error::ResourceExhausted, "{} is larger than {} MiB", path,
                largestFile / limits::mebibyte);
  if (!file.eof())
    throw Error(Error::InvalidArgument, "cannot read {}: {}", path,
                std::generic_category().message(errno));
  if (text.find('\0') != std::string::npos || toUtf8(text) != text)
    throw Error(Error::InvalidArgument, "{} is not in UTF-8; save it with that encoding", path);
  // Byte-order marks stay where files are joined, and copying from a web page brings no-break
  // spaces.
  return absl::StrReplaceAll(text, {{"\ufeff", ""}, {"\u00a0", " "}, {"\r\n", "\n"}, {"\r", "\n"}});
}

/// `where` is "FILE:LINE".
v1::Waiver parse(const std::vector<std::string> &words, const std::string &where) {
  if (words.size() != 2 && words.size() != 4)
    throw Error(Error::InvalidArgument,
                "{}: a waiver is VERDICTS PATH FUNCTION LOOP-ID, with no space inside any; "
                "`compare --print-waivers` writes them",
                where);
  v1::Waiver waiver;
  for (std::string verdict : std::vector<std::string>(
           absl::StrSplit(absl::AsciiStrToLower(words[0]), ',', absl::SkipEmpty()))) {
    if (verdict != "loss" && verdict != "change" &&
        !v1::Summary::descriptor()->FindFieldByName(verdict))
      throw Error(Error::InvalidArgument, "{}: there is no verdict '{}'", where, verdict);
    waiver.add_verdicts(std::move(verdict));
  }
  waiver.set_path(unescaped(words[1]));
  if (words.size() == 2)
    return waiver;
  if (words[3].size() != idDigits || !isHexadecimal(words[3]))
    throw Error(Error::InvalidArgument,
                "{}: '{}' is not a loop's id, which is {} hexadecimal digits", where, words[3],
                idDigits);
  // A function without a name is written as a lone backslash.
  waiver.set_function(words[2] == "\\" ? "" : unescaped(words[2]));
  waiver.set_loop_id(words[3]);
  return waiver;
}

} // namespace

WaiverFile readWaivers(const std::string &path) {
  WaiverFile file;
  size_t number = 0;
  for (const std::string &line : std::vector<std::string>(absl::StrSplit(readText(path), '\n'))) {
    ++number;
    std::vector<std::string> words =
        absl::StrSplit(line.substr(0, line.find('#')), absl::ByAnyChar(" \t"), absl::SkipEmpty());
    // People put a space after each comma of the verdicts.
    for (; words.size() > 1 && words[0].ends_with(','); words.erase(words.begin() + 1))
      words[0] += words[1];
    if (words.empty())
      continue;
    file.waivers.push_back(parse(words, fmt::format("{}:{}", path, number)));
    file.lineNumbers.push_back(number);
  }
  return file;
}

std::string waiverFor(const v1::Change &change) {
  std::string line =
      fmt::format("{} {}", fmt::join(change.failed_on(), ","), escaped(change.path()));
  if (!change.has_function())
    return line;
  const v1::LoopResult &loop = change.has_new_() ? change.new_() : change.base();
  return fmt::format("{} {} {}  # {}", line,
                     change.function().empty() ? "\\" : escaped(change.function()), loop.id(),
                     describeLoop(loop));
}

} // namespace scevtrack::cli
