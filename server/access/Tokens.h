// The file of tokens. Each line is `TOKEN ROLE NAME`; a lone token is an admin's, and `#` starts a
// comment.
#pragma once

#include "scevtrack/v1/access.pb.h"

#include <filesystem>
#include <vector>

namespace scevtrack::server {

struct Token {
  std::string secret;
  v1::Role role = v1::ADMIN;
  /// May be empty.
  std::string name;
};

/// Throws for a bad line. No message quotes the text, which is secret.
std::vector<Token> parseTokens(std::string_view text, const std::string &source);
/// Also throws if any user may read the file.
std::vector<Token> readTokens(const std::filesystem::path &file);

/// Gives the file a lone token, unless it has lines.
void startTokens(const std::filesystem::path &file);
/// Creates the file if there is none. Returns the secret. Throws if the name is taken.
std::string addToken(const std::filesystem::path &file, v1::Role role, const std::string &name);
void removeToken(const std::filesystem::path &file, const std::string &name);

/// In lower case.
std::string nameOf(v1::Role role);
/// 256 random bits, in hexadecimal.
std::string newToken();

} // namespace scevtrack::server
