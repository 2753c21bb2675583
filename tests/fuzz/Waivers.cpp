// A waiver file.
#include "clients/cli/input/Waivers.h"
#include "tests/fuzz/Fuzz.h"

void scevtrack::fuzz::tryInput(const std::string &bytes) { cli::readWaivers(asFile(bytes)); }
