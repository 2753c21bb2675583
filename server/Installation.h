// Where the product's own files are.
#pragma once

#include <filesystem>
#include <string>

namespace scevtrack::server {

inline constexpr const char *defaultEngine = "native";

std::filesystem::path workerProgram();

/// Throws, with the names that exist, if there is no such engine.
std::filesystem::path engineLibrary(const std::string &name);

} // namespace scevtrack::server
