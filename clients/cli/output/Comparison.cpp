#include "clients/cli/output/Comparison.h"

#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Cost.h"
#include "clients/cli/output/Findings.h"
#include "clients/cli/output/Text.h"

#include <fmt/format.h>

namespace scevtrack::cli {
namespace {

struct Count {
  std::string verdict;
  v1::Direction direction;
  uint32_t number;
};

std::vector<Count> countsOf(const v1::Summary &summary) {
  std::vector<const google::protobuf::FieldDescriptor *> fields;
  const google::protobuf::Reflection &reflection = *v1::Summary::GetReflection();
  reflection.ListFields(summary, &fields);
  std::vector<Count> counts;
  counts.reserve(fields.size());
  for (const auto *field : fields)
    counts.push_back({field->name(), field->options().GetExtension(v1::direction),
                      reflection.GetUInt32(summary, field)});
  return counts;
}

void printSummary(const v1::Comparison &comparison) {
  printLine("base  {}{}", describeRun(comparison.base()),
            describeOptions(comparison.base().options()));
  printLine("new   {}{}", describeRun(comparison.new_()),
            describeOptions(comparison.new_().options()));
  printLine("");
  if (comparison.new_().options().pipeline().empty())
    printLine("{} in both runs, {} unchanged", counted(comparison.loops_compared(), "loop"),
              grouped(comparison.loops_unchanged()));
  else
    printLine("{} with other output", counted(comparison.summary().output_changed(), "module"));
  if (comparison.modules_failing_in_both() > 0)
    printLine("{} failed in both runs", counted(comparison.modules_failing_in_both(), "module"));

  std::vector<std::vector<std::string>> rows;
  for (const auto &[verdict, direction, number] : countsOf(comparison.summary()))
    rows.push_back(
        {direction == v1::NEUTRAL ? "" : v1::Direction_Name(direction), verdict, grouped(number)});
  printTable("<<>", rows);
  if (comparison.loops_rebounded() > 0)
    printLine("The losses of {} follow from an edited bound, and pass the default gate",
              counted(comparison.loops_rebounded(), "loop"));
  if (comparison.changes_waived() > 0)
    printLine("Waivers let {} pass the gate", counted(comparison.changes_waived(), "change"));
  printLine("");
  printCost(comparison.cost());
  if (comparison.has_check()) {
    v1::CheckOptions done;
    done.add_kinds(v1::EXECUTION);
    printCheck(comparison.check(), done, std::nullopt);
  }
}

void printIfDifferent(std::string_view name, const std::string &before, const std::string &after) {
  if (before == after)
    return;
  printLine("    {:<14} - {}", name, before);
  printLine("    {:<14} + {}", "", after);
}

std::string describeOutcome(const v1::ModuleResult &module) {
  return module.has_pipeline() ? "output " + module.pipeline().output_hash()
                               : describeStatus(module);
}

void printChange(const v1::Change &change) {
  printLine("");
  if (change.has_function())
    printLine("{}: {}: {}", change.path(),
              change.has_demangled() ? change.demangled() : change.function(),
              describeLoop(change.has_new_() ? change.new_() : change.base()));
  else
    printLine("{}", change.path());
  printLine("  {}{}", fmt::join(change.verdicts(), ", "),
            change.waived().empty()
                ? ""
                : fmt::format(" (waived: {})", fmt::join(change.waived(), ", ")));
  if (change.has_function())
    printLoopChange(change);
  else
    printIfDifferent("status",
                     change.has_base_module() ? describeOutcome(change.base_module()) : "absent",
                     change.has_new_module() ? describeOutcome(change.new_module()) : "absent");
  if (change.has_command())
    printLine("    {}", change.command());
}

void printChanges(const v1::Comparison &comparison) {
  for (const v1::Change &change : comparison.changes())
    printChange(change);
  printLine("");
  if (size_t more = comparison.total_changes() - comparison.changes_size(); more > 0)
    printLine("{} not shown; use --only VERDICT, or --limit 0 for all", counted(more, "change"));
}

std::string describeGate(const v1::Comparison &comparison) {
  return comparison.failed_on().empty()
             ? "Passed"
             : fmt::format("Failed on {}", fmt::join(comparison.failed_on(), ", "));
}

} // namespace

void printLoopChange(const v1::Change &change) {
  const v1::LoopResult &before = change.base();
  const v1::LoopResult &after = change.new_();
  if (!change.has_base() || !change.has_new_())
    return;
  // Where only one side has a count, the way to it is the news.
  auto exactOf = [&](const v1::LoopResult &loop) {
    return describeExact(loop) + (loop.has_rule() && before.has_exact() != after.has_exact()
                                      ? ", by the rule " + loop.rule()
                                      : "");
  };
  printIfDifferent("exact", exactOf(before), exactOf(after));
  printIfDifferent("constant max", orUnknown(before.constant_max()),
                   orUnknown(after.constant_max()));
  if (before.symbolic_max() != before.exact() || after.symbolic_max() != after.exact())
    printIfDifferent("symbolic max", orUnknown(before.symbolic_max()),
                     orUnknown(after.symbolic_max()));
  printIfDifferent("trip multiple", std::to_string(before.trip_multiple()),
                   std::to_string(after.trip_multiple()));
  printIfDifferent("predicated", describePredicated(before), describePredicated(after));
  if (before.exits_size() == after.exits_size())
    for (int i = 0; i < after.exits_size(); ++i)
      printIfDifferent("exit %" + after.exits(i).block(), orUnknown(before.exits(i).exact()),
                       orUnknown(after.exits(i).exact()));

  for (const v1::ValueChange &value : change.values())
    printIfDifferent('%' + (value.has_new_() ? value.new_() : value.base()).name(),
                     value.has_base() ? describeValue(value.base()) : "absent",
                     value.has_new_() ? describeValue(value.new_()) : "absent");
  if (size_t more = change.changed_values() - change.values_size(); more > 0)
    printLine("    and {}", counted(more, "more value"));
}

std::string describeSummary(const v1::Summary &summary) {
  std::vector<std::string> items;
  for (const Count &count : countsOf(summary))
    items.push_back(count.verdict + ' ' + grouped(count.number));
  return fmt::format("{}", fmt::join(items, ", "));
}

void printComparison(const v1::Comparison &comparison) {
  printSummary(comparison);
  printChanges(comparison);
  printLine("{}", describeGate(comparison));
}

void printAsMarkdown(const v1::Comparison &comparison) {
  // Names come from users' code, so they stand only in indented blocks, which nothing can end.
  // Together they stay under the 65,536 characters that GitHub takes in a comment.
  constexpr size_t summaryLines = 70;
  constexpr size_t changeLines = 135;
  const v1::Cost &cost = comparison.cost();
  printLine("**{}.** Exact counts: {} gained, {} lost. Cost: {}{}.", describeGate(comparison),
            grouped(comparison.summary().exact_gained()),
            grouped(comparison.summary().exact_lost()), v1::Cost::Verdict_Name(cost.verdict()),
            cost.base() > 0
                ? fmt::format(" ({} in {})", relativeChange(cost.base(), cost.new_()), cost.unit())
                : "");
  printLine("");
  printAsCode(summaryLines, [&] { printSummary(comparison); });
  if (comparison.changes().empty())
    return;
  printLine("");
  printLine("<details><summary>{}</summary>", counted(comparison.total_changes(), "change"));
  printAsCode(changeLines, [&] { printChanges(comparison); });
  printLine("");
  printLine("</details>");
}

} // namespace scevtrack::cli
