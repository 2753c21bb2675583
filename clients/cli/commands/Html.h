// Reports as one HTML file: the dashboard, with the server's answers inside.
#pragma once

#include "clients/cli/Client.h"

namespace scevtrack::cli {

// These write the file that --html names.
void writeHtml(Client &client, const Arguments &arguments, v1::Comparison comparison);
void writeHtml(Client &client, const Arguments &arguments, const v1::Run &run);

} // namespace scevtrack::cli
