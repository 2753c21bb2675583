#include "server/access/Tokens.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace scevtrack::server {
namespace {

namespace fs = std::filesystem;

bool isWord(const std::string &text) {
  return !text.empty() && text[0] != '#' && std::ranges::all_of(text, absl::ascii_isgraph);
}

std::vector<std::string> linesOf(std::string_view text) {
  return absl::StrSplit(std::string(text), '\n');
}

std::vector<std::string> wordsOf(const std::string &line) {
  std::vector<std::string> words =
      absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
  words.erase(std::ranges::find_if(words, [](const std::string &word) { return word[0] == '#'; }),
              words.end());
  return words;
}

/// Replaces the file's lines with what `change` makes of them. Readers see the old ones or the new.
void edit(const fs::path &given, const std::function<void(std::vector<std::string> &)> &change) {
  fs::path file = fs::weakly_canonical(fs::absolute(given));
  host::makePrivateFolder(file.parent_path());
  host::Descriptor folder(open(file.parent_path().c_str(), O_RDONLY | O_CLOEXEC),
                          file.parent_path());
  flock(folder.get(), LOCK_EX);
  std::vector<std::string> lines;
  if (exists(file)) {
    readTokens(file);
    lines = linesOf(host::readText(file));
    if (lines.back().empty())
      lines.pop_back();
  }
  change(lines);
  host::Replacement replacement(file);
  for (const std::string &line : lines)
    replacement.write(line + '\n');
  replacement.commit();
}

auto isNamed(const std::string &name) {
  return [&name](const std::string &line) {
    std::vector<std::string> words = wordsOf(line);
    return words.size() == 3 && words[2] == name;
  };
}

} // namespace

std::vector<Token> parseTokens(std::string_view text, const std::string &source) {
  std::vector<Token> tokens;
  size_t number = 0;
  for (const std::string &line : linesOf(text)) {
    ++number;
    std::vector<std::string> words = wordsOf(line);
    if (words.empty())
      continue;
    Token &token =
        tokens.emplace_back(Token{words[0], v1::ADMIN, words.size() == 3 ? words[2] : ""});
    if (words.size() > 3 || !std::ranges::all_of(words, isWord) ||
        (words.size() > 1 && !v1::Role_Parse(absl::AsciiStrToUpper(words[1]), &token.role)) ||
        token.role == v1::ROLE_UNSPECIFIED)
      throw Error(Error::InvalidArgument,
                  "{}, line {}: expected TOKEN [ROLE [NAME]] in ASCII, where ROLE is read, submit, "
                  "worker or admin",
                  source, number);
  }
  return tokens;
}

std::vector<Token> readTokens(const fs::path &file) {
  std::string text = host::readText(file);
  if ((fs::status(file).permissions() & fs::perms::others_all) != fs::perms::none)
    throw Error(Error::InvalidArgument,
                "any user can read the tokens in {}; delete the file and make new ones",
                file.string());
  return parseTokens(text, file);
}

void startTokens(const fs::path &file) {
  edit(file, [](std::vector<std::string> &lines) {
    if (lines.empty())
      lines.push_back(newToken());
  });
}

std::string addToken(const fs::path &file, v1::Role role, const std::string &name) {
  if (!isWord(name))
    throw Error(Error::InvalidArgument, "a token's name is one word in ASCII");
  std::string secret = newToken();
  edit(file, [&](std::vector<std::string> &lines) {
    if (std::ranges::any_of(lines, isNamed(name)))
      throw Error(Error::InvalidArgument, "there is a token named '{}' already", name);
    lines.push_back(fmt::format("{} {} {}", secret, nameOf(role), name));
  });
  return secret;
}

void removeToken(const fs::path &file, const std::string &name) {
  edit(file, [&](std::vector<std::string> &lines) {
    if (std::erase_if(lines, isNamed(name)) == 0)
      throw Error(Error::NotFound, "there is no token named '{}'", name);
  });
}

std::string nameOf(v1::Role role) { return absl::AsciiStrToLower(v1::Role_Name(role)); }

std::string newToken() {
  std::string bytes(32, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw Error(Error::Internal, "the kernel gives no random bytes for a token");
  return toHex(bytes);
}

} // namespace scevtrack::server
