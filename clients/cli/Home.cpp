#include "clients/cli/Home.h"

#include "proto/wire/Error.h"
#include "server/access/Tokens.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

using host::homeFolder;

/// The folder is private, since a database holds all the code that was analysed.
void makeFolderOf(const fs::path &file) {
  host::makePrivateFolder(fs::absolute(file).parent_path());
}

std::string firstTokenIn(const std::string &text, const std::string &source) {
  std::vector<server::Token> tokens = server::parseTokens(text, source);
  if (tokens.empty())
    throw Error(Error::Unauthenticated, "there is no token in {}", source);
  return tokens[0].secret;
}

std::string clientToken(const Arguments &arguments) {
  if (std::string token = host::variable(tokenVariable);
      arguments.tokenFile.empty() && !token.empty())
    return firstTokenIn(token, tokenVariable);
  // The default file is this machine's own server's, and no other machine may see its tokens.
  if (arguments.tokenFile.empty() && (!isLocal(arguments.server) || !exists(tokenPath(arguments))))
    return "";
  return firstTokenIn(host::readText(tokenPath(arguments)), tokenPath(arguments));
}

} // namespace

fs::path databasePath(const Arguments &arguments, bool create) {
  fs::path path =
      arguments.database.empty() ? homeFolder() / "scevtrack.db" : fs::path(arguments.database);
  if (create)
    makeFolderOf(path);
  else if (!fs::exists(path))
    throw Error(Error::NotFound, "there is no database at {}; `scevtrack run` creates one",
                path.string());
  return path;
}

fs::path tokenPath(const Arguments &arguments) {
  return arguments.tokenFile.empty() ? homeFolder() / "token" : fs::path(arguments.tokenFile);
}

Endpoint endpointOf(const Arguments &arguments) {
  std::string authorities =
      arguments.authorities.empty() ? host::variable("SCEVTRACK_CA") : arguments.authorities;
  return {arguments.server, clientToken(arguments), authorities};
}

} // namespace scevtrack::cli
