// Sends a corpus to the server.
#pragma once

#include "clients/cli/Client.h"
#include "clients/cli/input/Discovery.h"

namespace scevtrack::cli {

/// Uploads what the server lacks, and lists the modules in `request`. Throws if none is readable.
void upload(Client &client, const Corpus &corpus, v1::StartRunRequest &request);

} // namespace scevtrack::cli
