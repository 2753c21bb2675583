// Text IR. No claim may be false, and no answer may depend on the order of asking.
#include "tests/engine/Harness.h"
#include "tests/fuzz/Fuzz.h"

void scevtrack::fuzz::tryInput(const std::string &bytes) {
  auto forbid = [](const std::string &finding) {
    if (finding.empty())
      return;
    fmt::print(stderr, "{}\n", finding);
    std::abort();
  };
  harness::forEachSubject(bytes, [&](adapter::Subject &subject) {
    forbid(harness::findOrderDependence(subject));
    check::Claims claims = check::askEngine(adapter::analyseNatively, subject);
    forbid(harness::findingsIn(check::judge(subject, claims, /*seed=*/0, {.attempts = 8}), claims));
  });
}
