#include "server/access/Keyring.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Channel.h"
#include "proto/wire/Error.h"
#include "server/Log.h"
#include "worker/host/Files.h"

#include <openssl/crypto.h>

namespace scevtrack::server {

Keyring::Keyring(std::vector<Token> own, std::filesystem::path file, size_t shortest)
    : own(std::move(own)), file(std::move(file)), shortest(shortest) {
  reload();
}

void Keyring::add(const std::vector<Token> &tokens) {
  for (const Token &token : tokens)
    keys.push_back({sha256(bearer(token.secret)), token.role});
}

void Keyring::reload() {
  stamp = host::stampOf(file);
  keys.clear();
  add(own);
  if (file.empty())
    return;
  std::vector<Token> tokens = readTokens(file);
  if (tokens.empty())
    throw Error(Error::InvalidArgument, "there is no token in {}; `scevtrack token add` makes one",
                file.string());
  if (std::ranges::any_of(tokens,
                          [&](const Token &token) { return token.secret.size() < shortest; }))
    throw Error(Error::InvalidArgument,
                "{} has a token of fewer than {} characters, which could be guessed", file.string(),
                shortest);
  add(tokens);
}

std::optional<v1::Role> Keyring::roleOf(std::string_view header) {
  std::string digest = sha256(header);
  std::scoped_lock lock(mutex);
  try {
    if (host::stampOf(file) != stamp)
      reload();
  } catch (const std::exception &error) {
    log(Level::Error, "tokens_unreadable", {.message = error.what()});
  }
  std::optional<v1::Role> role;
  for (const Key &key : keys)
    if (CRYPTO_memcmp(digest.data(), key.digest.data(), digest.size()) == 0)
      role = key.role;
  return role;
}

} // namespace scevtrack::server
