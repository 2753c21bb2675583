#include "clients/cli/Interrupt.h"

#include <atomic>
#include <csignal>
#include <thread>

namespace scevtrack::cli {
namespace {

std::atomic<bool> signalled = false;

} // namespace

void deferInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { signalled = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted(std::chrono::milliseconds patience) {
  if (!signalled)
    std::this_thread::sleep_for(patience);
  return signalled;
}

} // namespace scevtrack::cli
