#include "worker/check/Auditor.h"

#include "worker/check/Oracle.h"

#include <numeric>

using namespace llvm;
using scevtrack::answers::Retelling;

namespace scevtrack::check {
namespace {

constexpr unsigned smallModuleInstructions = 500;
constexpr unsigned attemptsInSmallModule = 2000;
constexpr unsigned attemptsInLargeModule = 4;
constexpr size_t steeringSteps = 500'000;

Retelling retell(adapter::Analyser analyser, adapter::Subject subject, Retelling::Way way,
                 uint64_t seed) {
  std::vector<uint32_t> &order = subject.rehearsal;
  order.resize(subject.loops.size() + subject.values.size());
  std::iota(order.begin(), order.end(), 0);
  subject.forgetsRehearsal = way == Retelling::AfterForgetting;
  if (way == Retelling::Backwards)
    std::ranges::reverse(order);
  Random random(seed);
  for (size_t left = way == Retelling::Shuffled ? order.size() : 0; left > 1; --left)
    std::swap(order[left - 1], order[random.below(left)]);
  adapter::Transcript transcript(subject);
  analyser(subject)->transcribe(transcript);
  return {way, transcript.take()};
}

} // namespace

std::optional<answers::Audit> audit(adapter::Analyser analyser, adapter::Subject &subject,
                                    const answers::AuditSettings &settings,
                                    const answers::Focus &focus, unsigned instructionsInModule) {
  auto headers = focus.find(std::string_view(subject.function.getName()));
  if (!focus.empty() && headers == focus.end())
    return std::nullopt;
  answers::Audit result;
  if (settings.order)
    for (Retelling::Way way : {Retelling::Backwards, Retelling::Shuffled})
      result.retellings.push_back(retell(analyser, subject, way, settings.seed));
  if (settings.staleness)
    result.retellings.push_back(retell(analyser, subject, Retelling::AfterForgetting, 0));
  if (!settings.execution)
    return result;

  Claims claims = askEngine(analyser, subject);
  bool isSmallModule = instructionsInModule <= smallModuleInstructions;
  Effort effort{isSmallModule ? attemptsInSmallModule : attemptsInLargeModule, steeringSteps};
  if (settings.attempts != 0)
    effort = {settings.attempts, isSmallModule ? size_t{100} * settings.attempts : steeringSteps};
  for (const answers::Loop &loop : claims.answers.loops)
    effort.isWanted.push_back(
        focus.empty() || headers->second.contains(claims.answers.symbol(loop.header).localName()));
  Verdict verdict = judge(subject, claims, settings.seed, effort);
  result.answers = std::move(claims.answers);
  result.refutations = std::move(verdict.refutations);
  for (size_t loop = 0; loop < verdict.coverage.size(); ++loop)
    if (effort.isWanted[loop])
      result.coverage.emplace_back(loop, verdict.coverage[loop]);
  return result;
}

} // namespace scevtrack::check
