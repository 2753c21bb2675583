// The user's own files: the database and the token.
#pragma once

#include "clients/cli/Arguments.h"
#include "proto/wire/Channel.h"

#include <filesystem>

namespace scevtrack::cli {

/// --db, or the default. Its folder is made if `create` is set; otherwise it must exist.
std::filesystem::path databasePath(const Arguments &arguments, bool create);

/// --token-file, or the default.
std::filesystem::path tokenPath(const Arguments &arguments);
/// --server, with the token from --token-file, the environment or, for a server on this machine,
/// the default file.
Endpoint endpointOf(const Arguments &arguments);

} // namespace scevtrack::cli
