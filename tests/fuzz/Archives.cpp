// A file that may be compressed, an archive, or both.
#include "clients/cli/input/Unpacking.h"
#include "tests/fuzz/Fuzz.h"

void scevtrack::fuzz::tryInput(const std::string &bytes) {
  cli::readModules({asFile(bytes), "input", false, ""},
                   [](const v1::ModuleEntry &, const std::string &) {});
}
