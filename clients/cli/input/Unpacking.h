// Takes the modules out of a file, which may be compressed, an archive, or both.
#pragma once

#include "clients/cli/input/Discovery.h"
#include "scevtrack/v1/api.pb.h"

#include <functional>
#include <optional>

namespace scevtrack::cli {

/// An entry that is not PENDING has no content, and says why.
using ModuleSink = std::function<void(v1::ModuleEntry entry, std::string content)>;

/// The entry of a file that is one module, without its digest.
v1::ModuleEntry entryFor(const std::string &label, bool discovered);

/// Holds one module in memory at a time. A member's path is "ARCHIVE(MEMBER)".
void readModules(const InputFile &file, const ModuleSink &sink);

} // namespace scevtrack::cli
