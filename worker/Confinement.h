// LLVM's options and passes can name files to write and programs to run. On a shared server they
// come from clients, so the worker gives up both powers before it looks at them.
#pragma once

namespace scevtrack::worker {

/// Applies for good, to this thread and all that it starts. Throws if the kernel refuses.
void confineProcess();

} // namespace scevtrack::worker
