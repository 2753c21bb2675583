#include "clients/cli/Browser.h"

#include "worker/host/Files.h"
#include "worker/host/Installation.h"
#include "worker/host/Process.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>

namespace scevtrack::cli {

Browser::Browser(const std::string &link) {
  if ((host::variable("DISPLAY") + host::variable("WAYLAND_DISPLAY") + host::variable("BROWSER"))
          .empty() ||
      !host::findProgram("xdg-open"))
    return;
  host::makePrivateFolder(host::homeFolder());
  constexpr std::string_view suffix = ".html";
  std::string name = absolute(host::homeFolder()) / fmt::format("dashboard-XXXXXX{}", suffix);
  host::Descriptor created(mkostemps(name.data(), suffix.size(), O_CLOEXEC), name);
  file = name;
  host::writeFile(
      file, fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0;url={}">)", link));
  // In a session of its own, a browser that this starts outlives the dashboard.
  host::Process({"setsid", "--fork", "xdg-open", name}, -1, -1).wait();
}

Browser::~Browser() {
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
}

} // namespace scevtrack::cli
