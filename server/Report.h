// Corpus-wide figures of one run.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

namespace scevtrack::server {

/// A project is the first `projectDepth` folders of a module's path.
v1::Report makeReport(storage::Database &database, const v1::Run &run,
                      const v1::ReportRequest &request);

/// Of a run that checked its answers.
v1::CheckReport reportFindings(storage::Database &database, const v1::Run &run);

} // namespace scevtrack::server
