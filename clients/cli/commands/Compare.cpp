#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Text.h"

#include <fmt/format.h>

namespace scevtrack::cli {
namespace {

constexpr unsigned changesShownAsText = 30;

void printSide(std::string_view side, const v1::Run &run) {
  std::string options;
  if (run.options().passes() != "mem2reg")
    options = fmt::format("  --passes '{}'", run.options().passes());
  for (const std::string &option : run.options().llvm_options())
    options += "  " + option;
  printLine("{}  {}{}", side, describeRun(run), options);
}

void printSummary(const v1::Comparison &comparison) {
  printSide("base", comparison.base());
  printSide("new ", comparison.new_());
  printLine("");
  printLine("{} in both runs, {} unchanged", counted(comparison.loops_compared(), "loop"),
            grouped(comparison.loops_unchanged()));
  if (comparison.modules_failing_in_both() > 0)
    printLine("{} failed in both runs", counted(comparison.modules_failing_in_both(), "module"));

  std::vector<const google::protobuf::FieldDescriptor *> fields;
  const google::protobuf::Reflection &reflection = *v1::Summary::GetReflection();
  reflection.ListFields(comparison.summary(), &fields);
  std::vector<std::vector<std::string>> rows;
  for (const auto *field : fields) {
    v1::Direction direction = field->options().GetExtension(v1::direction);
    rows.push_back({direction == v1::NEUTRAL ? "" : v1::Direction_Name(direction), field->name(),
                    grouped(reflection.GetUInt32(comparison.summary(), field))});
  }
  printTable("<<>", rows);

  const v1::Cost &cost = comparison.cost();
  printLine("");
  printLine("cost  {} -> {}{}  {}: {}", duration(cost.base_seconds()), duration(cost.new_seconds()),
            cost.base_seconds() > 0
                ? fmt::format(" ({:+.1f}%)", 100 * (cost.new_seconds() / cost.base_seconds() - 1))
                : "",
            v1::Cost::Verdict_Name(cost.verdict()), cost.explanation());
}

void printIfDifferent(std::string_view name, const std::string &before, const std::string &after) {
  if (before == after)
    return;
  printLine("    {:<14} - {}", name, before);
  printLine("    {:<14} + {}", "", after);
}

void printLoopChange(const v1::Change &change) {
  const v1::LoopResult &before = change.base();
  const v1::LoopResult &after = change.new_();
  if (!change.has_base() || !change.has_new_())
    return;
  printIfDifferent("exact", describeExact(before), describeExact(after));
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

void printChange(const v1::Change &change) {
  printLine("");
  if (change.has_function())
    printLine("{}: {}: {}", change.path(),
              change.has_demangled() ? change.demangled() : change.function(),
              describeLoop(change.has_new_() ? change.new_() : change.base()));
  else
    printLine("{}", change.path());
  printLine("  {}", fmt::join(change.verdicts(), ", "));
  if (change.has_function())
    printLoopChange(change);
  else
    printIfDifferent("status",
                     change.has_base_module() ? describeStatus(change.base_module()) : "absent",
                     change.has_new_module() ? describeStatus(change.new_module()) : "absent");
}

void printComparison(const v1::Comparison &comparison) {
  printSummary(comparison);
  for (const v1::Change &change : comparison.changes())
    printChange(change);
  printLine("");
  if (size_t more = comparison.total_changes() - comparison.changes_size(); more > 0)
    printLine("{} not shown; use --only VERDICT, or --limit 0 for all", counted(more, "change"));
  if (comparison.failed_on().empty())
    printLine("Passed");
  else
    printLine("Failed on {}", fmt::join(comparison.failed_on(), ", "));
}

} // namespace

ExitStatus compare(const Arguments &arguments) {
  size_t limit = arguments.limit.value_or(arguments.json ? 0 : changesShownAsText);
  v1::CompareRequest request;
  request.set_base(arguments.runs[0]);
  request.set_new_(arguments.runs[1]);
  request.mutable_fail_on()->Add(arguments.failOn.begin(), arguments.failOn.end());
  request.mutable_only()->Add(arguments.only.begin(), arguments.only.end());
  if (arguments.maxValues)
    request.set_max_values(*arguments.maxValues);
  request.set_page_size(limit == 0 ? std::numeric_limits<uint32_t>::max() : limit);

  Client client(arguments, Client::Storage::Existing);
  v1::Comparison whole = client.call(&Client::Stub::Compare, request);
  // By id from here on, in case a commit is run again meanwhile.
  request.set_base(fmt::format("#{}", whole.base().id()));
  request.set_new_(fmt::format("#{}", whole.new_().id()));
  request.set_page_token(whole.next_page_token());
  auto wantsMore = [&] { return limit == 0 || std::cmp_less(whole.changes_size(), limit); };
  if (whole.has_next_page_token() && wantsMore())
    client.forEachPage(&Client::Stub::Compare, request, [&](v1::Comparison &page) {
      for (v1::Change &change : *page.mutable_changes())
        if (wantsMore())
          *whole.add_changes() = std::move(change);
      return wantsMore();
    });
  whole.clear_next_page_token();

  if (arguments.json)
    printJson(whole);
  else
    printComparison(whole);
  if (whole.loops_compared() == 0 && whole.summary().modules_removed() > 0)
    printNote("the runs have no loop in common; modules are matched by their path in the corpus");
  return whole.failed_on().empty() ? Success : Finding;
}

} // namespace scevtrack::cli
