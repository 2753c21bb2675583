// Compiles the adapter against an LLVM build, and tells when the result no longer matches it.
//
// An added engine is a folder:
//
//   engine.json   the EngineRecord
//   engine.so     the adapter, linked with LLVM
//   adapter.o     kept, since most changes to LLVM touch no header
//   runtime/      copies of libraries, which the worker prefers to the originals
#pragma once

#include "scevtrack/v1/engine.pb.h"

#include <filesystem>
#include <optional>

namespace scevtrack::host {

/// Fills the empty `folder`. Of `wanted`, only the compiler and the user's choices are read.
/// `previous` may hold an earlier build to reuse. Throws with the compiler's error.
v1::EngineRecord buildEngine(const v1::EngineRecord &wanted, const std::filesystem::path &folder,
                             const std::filesystem::path &previous);

/// None if the folder holds no record. Throws if it is damaged.
std::optional<v1::EngineRecord> readRecord(const std::filesystem::path &folder);

bool llvmHasChanged(const v1::EngineRecord &record);
/// Whether another release of scevtrack built it.
bool adapterHasChanged(const v1::EngineRecord &record);

} // namespace scevtrack::host
