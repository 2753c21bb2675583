// A file of tokens, and an address.
#include "server/access/Tokens.h"
#include "proto/wire/Channel.h"
#include "tests/fuzz/Fuzz.h"

void scevtrack::fuzz::tryInput(const std::string &bytes) {
  for (const server::Token &token : server::parseTokens(bytes, "input"))
    isLocal(token.secret);
}
