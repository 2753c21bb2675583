#include "clients/cli/CommandLine.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

int main(int argc, char **argv) {
  using namespace scevtrack;
  using namespace scevtrack::cli;
  try {
    // Only `serve` turns the server's log on. Other commands report its errors themselves.
    spdlog::set_default_logger(spdlog::stderr_logger_mt("scevtrack"));
    spdlog::set_level(spdlog::level::off);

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
