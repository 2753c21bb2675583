#include "worker/Findings.h"

#include "proto/answers/Claims.h"
#include "proto/answers/Hash.h"
#include "proto/answers/Integers.h"
#include "proto/answers/Printer.h"
#include "proto/wire/Bytes.h"

#include <fmt/core.h>

#include <algorithm>

namespace scevtrack::worker {
namespace {

using answers::Claim;
using answers::NodeId;
using answers::noNode;
using answers::Retelling;

std::string causeOf(const answers::Function &function, const answers::Refutation &refutation) {
  std::string cause = fmt::format("false {}", nameOf(refutation.claim));
  // The event starts with the flag's name.
  if (refutation.claim == Claim::Flag)
    return fmt::format("false {}", refutation.event.substr(0, refutation.event.find(' ')));
  if (isOfLoop(refutation.claim) && !function.loops[refutation.subject].rule.empty())
    return cause + " by " + function.loops[refutation.subject].rule;
  return cause;
}

std::string print(const answers::Function &function, Claim claim, NodeId node) {
  if (node == noNode)
    return "unknown";
  return claim == Claim::ConstantMax ? answers::asUnsigned(function.dag, node).get_str()
                                     : answers::Printer(function.dag).expression(node);
}

class Recorder {
public:
  Recorder(const answers::Function &standard, v1::CheckResult &result)
      : standard(standard), result(result) {}

  /// Null if the function has a finding with this cause already.
  v1::Finding *add(v1::CheckKind kind, const std::string &cause, Claim claim,
                   const std::string &subject) {
    if (!causes.insert(cause).second)
      return nullptr;
    v1::Finding &finding = *result.add_findings();
    finding.set_kind(kind);
    finding.set_cause(cause);
    finding.set_function(toUtf8(standard.name));
    finding.set_subject(toUtf8(subject));
    finding.set_is_loop(isOfLoop(claim));
    return &finding;
  }

  void compare(const Retelling &retelling) {
    const answers::Function &other = retelling.answers;
    std::array hashes{hashNodes(standard.dag), hashNodes(other.dag)};
    auto compareOne = [&](Claim claim, answers::SymbolId subject, NodeId a, NodeId b) {
      bool hasOneShape =
          a == noNode || b == noNode ? a == b : hashes[0][a].shape == hashes[1][b].shape;
      if (!hasOneShape || (a != noNode && hashes[0][a].flags != hashes[1][b].flags))
        addDifference(retelling, claim, hasOneShape, standard.symbol(subject).name, a, b);
    };
    for (size_t i = 0; i < standard.loops.size(); ++i) {
      const answers::Loop &loop = standard.loops[i];
      compareOne(Claim::Exact, loop.header, loop.counts.exact, other.loops[i].counts.exact);
      NodeId otherMax = other.loops[i].counts.constantMax;
      // Its width says nothing.
      if (print(standard, Claim::ConstantMax, loop.counts.constantMax) !=
          print(other, Claim::ConstantMax, otherMax))
        addDifference(retelling, Claim::ConstantMax, false, standard.symbol(loop.header).name,
                      loop.counts.constantMax, otherMax);
    }
    for (size_t i = 0; i < standard.values.size(); ++i)
      compareOne(Claim::Expression, standard.values[i].symbol, standard.values[i].expression,
                 other.values[i].expression);
  }

private:
  void addDifference(const Retelling &retelling, Claim claim, bool isOfFlags,
                     const std::string &subject, NodeId standardNode, NodeId otherNode) {
    bool isStale = retelling.way == Retelling::AfterForgetting;
    v1::Finding *finding = add(isStale ? v1::STALENESS : v1::ORDER,
                               fmt::format("{} changes {}{}", isStale ? "forgetting" : "order",
                                           isOfFlags ? "flags of " : "", nameOf(claim)),
                               claim, subject);
    if (!finding)
      return;
    constexpr std::array ways{"asked backwards", "asked in a shuffled order",
                              "asked again after forgetting"};
    finding->set_claim(
        toUtf8(fmt::format("{} {}", nameOf(claim), print(standard, claim, standardNode))));
    finding->set_event(toUtf8(fmt::format("{}, it is {}", ways[retelling.way],
                                          print(retelling.answers, claim, otherNode))));
  }

  const answers::Function &standard;
  v1::CheckResult &result;
  std::set<std::string> causes;
};

void addCoverage(const answers::Audit &audit, v1::CheckResult &result) {
  v1::Coverage &all = *result.mutable_coverage();
  constexpr std::array fields{"checked", "never_entered", "skipped_unmodelled", "skipped_too_long"};
  for (auto [index, coverage] : audit.coverage) {
    const answers::Loop &loop = audit.answers.loops[index];
    bool isCounted = loop.counts.exact != noNode;
    bool isChecked = coverage == answers::Coverage::Checked;
    all.set_loops(all.loops() + 1);
    all.set_counted(all.counted() + isCounted);
    all.set_counted_checked(all.counted_checked() + (isCounted && isChecked));
    const auto *field =
        v1::Coverage::descriptor()->FindFieldByName(fields[static_cast<size_t>(coverage)]);
    const auto &reflection = *v1::Coverage::GetReflection();
    reflection.SetUInt32(&all, field, reflection.GetUInt32(all, field) + 1);
    if (isChecked)
      continue;
    v1::UncheckedLoop &unchecked = *result.add_unchecked();
    unchecked.set_function(toUtf8(audit.answers.name));
    unchecked.set_header(toUtf8(audit.answers.symbol(loop.header).localName()));
    unchecked.set_reason(field->name());
  }
}

} // namespace

answers::AuditSettings settingsFor(const v1::CheckOptions &options) {
  auto wants = [&](v1::CheckKind kind) {
    return options.kinds().empty() || std::ranges::count(options.kinds(), kind) > 0;
  };
  return {wants(v1::EXECUTION), wants(v1::ORDER), wants(v1::STALENESS), options.seed(),
          options.attempts()};
}

answers::Focus focusOf(const v1::Task &task) {
  answers::Focus focus;
  for (const v1::Task::Loop &loop : task.focus())
    focus[loop.function()].insert(loop.header());
  return focus;
}

void addFindings(const answers::Function &standard, const answers::Audit &audit,
                 v1::CheckResult &result) {
  Recorder recorder(standard, result);
  for (const answers::Refutation &refutation : audit.refutations)
    if (v1::Finding *finding =
            recorder.add(v1::EXECUTION, causeOf(audit.answers, refutation), refutation.claim,
                         nameOfSubject(audit.answers, refutation))) {
      finding->set_claim(toUtf8(describeClaim(audit.answers, refutation)));
      finding->set_event(toUtf8(refutation.event));
      finding->set_inputs(toUtf8(refutation.inputs));
    }
  for (const Retelling &retelling : audit.retellings)
    recorder.compare(retelling);
  addCoverage(audit, result);
}

} // namespace scevtrack::worker
