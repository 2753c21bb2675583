// The role of each token.
#pragma once

#include "server/access/Tokens.h"

#include <mutex>
#include <optional>

namespace scevtrack::server {

/// Thread-safe.
class Keyring {
public:
  /// Knows `own`, and those in `file` unless that is empty. Throws if the file is bad, or has a
  /// token of fewer than `shortest` characters.
  Keyring(std::vector<Token> own, std::filesystem::path file, size_t shortest = 1);

  /// For the value of an authorization header. The time taken says nothing about the tokens. An
  /// edit of the file counts at once; while it is bad, none of its tokens does.
  std::optional<v1::Role> roleOf(std::string_view header);

private:
  struct Key {
    std::string digest;
    v1::Role role;
  };

  void add(const std::vector<Token> &tokens);
  void reload();

  const std::vector<Token> own;
  const std::filesystem::path file;
  const size_t shortest;
  std::mutex mutex;
  std::string stamp;
  std::vector<Key> keys;
};

} // namespace scevtrack::server
