// Where the product's own files are, and the user's.
#pragma once

#include <filesystem>

namespace scevtrack::host {

/// lib/scevtrack, which holds the workers, the built-in engines and the adapter's sources.
std::filesystem::path privateFolder();

/// Holds the default database, the token and the added engines. It may not exist yet.
std::filesystem::path homeFolder();
/// For what can be fetched or made again. Empty if the user has no home.
std::filesystem::path cacheFolder();

} // namespace scevtrack::host
