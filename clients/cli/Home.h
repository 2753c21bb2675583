// The user's own files: the database and the token.
#pragma once

#include "clients/cli/Arguments.h"

#include <filesystem>

namespace scevtrack::cli {

/// --db, or the default. Its folder is made if `create` is set; otherwise it must exist.
std::filesystem::path databasePath(const Arguments &arguments, bool create);

/// --token-file, or the default.
std::filesystem::path tokenPath(const Arguments &arguments);
/// From --token-file, the environment or the default file, in that order.
std::string clientToken(const Arguments &arguments);
/// Makes the file if there is none. Throws if other users can read it.
std::string serverToken(const Arguments &arguments);

} // namespace scevtrack::cli
