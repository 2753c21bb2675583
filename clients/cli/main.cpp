#include "clients/cli/CommandLine.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"

#include <mimalloc.h>

#include <csignal>

int main(int argc, char **argv) {
  using namespace scevtrack;
  using namespace scevtrack::cli;
  try {
    // A limit on the size of files then shows as an error of the write, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
#ifndef SCEVTRACK_SANITIZED
    // Or each module that passes through would fault its pages in afresh.
    mi_option_set(mi_option_decommit_delay, 1000);
#endif
    Arguments arguments;
    auto parsed = parseCommandLine(std::span(argv, argc), arguments);
    const Command *command = std::get_if<Command>(&parsed);
    ExitStatus status = command ? (*command)(arguments) : std::get<ExitStatus>(parsed);
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const Error &error) {
    printNote(error.what());
    return error.blamesRequest() ? BadInput : ServiceFailure;
  } catch (const std::exception &error) {
    printNote(error.what());
    return ServiceFailure;
  }
}
