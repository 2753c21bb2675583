// The workers that a server starts itself.
#pragma once

#include "server/dispatch/Batch.h"
#include "worker/host/WorkerProcess.h"

namespace scevtrack::server {

/// Keeps workers like `spec` on the batch until it is over. Aborts the batch if they do not start.
void staff(Batch &batch, host::WorkerSpec spec);

} // namespace scevtrack::server
