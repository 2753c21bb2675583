#include "clients/cli/output/Cost.h"

#include "clients/cli/output/Text.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace scevtrack::cli {
namespace {

using Parts = std::vector<v1::Cost::Part>;

constexpr size_t rowsShown = 12;
constexpr size_t functionsShown = 5;

bool moved(v1::Cost::Verdict verdict) {
  return verdict == v1::Cost::REGRESSED || verdict == v1::Cost::IMPROVED;
}

std::string amount(const v1::Cost &cost, double figure) {
  return cost.unit() == "seconds" ? duration(figure) : grouped(std::llround(figure));
}

template <class Range, class Keep> Parts select(const Range &parts, Keep keep) {
  Parts kept;
  std::copy_if(parts.begin(), parts.end(), std::back_inserter(kept), keep);
  return kept;
}

void printRest(size_t all, size_t shown) {
  if (all > shown)
    printLine("  and {} more; --json has them", grouped(all - shown));
}

void printParts(const v1::Cost &cost, std::string_view title, const Parts &parts) {
  if (parts.empty())
    return;
  std::vector<std::vector<std::string>> rows;
  for (const v1::Cost::Part &part : std::span(parts).first(std::min(rowsShown, parts.size())))
    rows.push_back({part.name(), amount(cost, part.base()), "->", amount(cost, part.new_()),
                    relativeChange(part.base(), part.new_()),
                    part.has_verdict() ? v1::Cost::Verdict_Name(part.verdict()) : ""});
  printLine("");
  printLine("{}", title);
  printTable("<><>><", rows);
  printRest(parts.size(), rowsShown);
}

void printFunctions(const v1::Cost &cost, std::string_view title, const Parts &parts) {
  if (parts.empty())
    return;
  printLine("");
  printLine("{}", title);
  for (const v1::Cost::Part &part :
       std::span(parts).first(std::min(functionsShown, parts.size()))) {
    printLine("  {}: {}  {} -> {} ({})", part.name(),
              part.has_demangled() ? part.demangled() : part.function(), amount(cost, part.base()),
              amount(cost, part.new_()), relativeChange(part.base(), part.new_()));
    printLine("    {}", part.new_command());
  }
  printRest(parts.size(), functionsShown);
}

} // namespace

void printCost(const v1::Cost &cost) {
  const std::string &verdict = v1::Cost::Verdict_Name(cost.verdict());
  if (cost.base() == 0) {
    printLine("cost  {}: {}", verdict, cost.explanation());
    return;
  }
  printLine("cost  {} -> {}{} ({})  {}: {}", amount(cost, cost.base()), amount(cost, cost.new_()),
            cost.unit() == "seconds" ? "" : ' ' + cost.unit(),
            relativeChange(cost.base(), cost.new_()), verdict, cost.explanation());
  if (cost.due_to_edits())
    printLine("      The rise is in {}, and passes the default gate",
              counted(cost.edited_modules(), "edited module"));

  auto hasMoved = [](const v1::Cost::Part &part) { return moved(part.verdict()); };
  if (cost.projects_size() > 1 &&
      (moved(cost.verdict()) || !select(cost.projects(), hasMoved).empty()))
    printParts(cost, "Projects", {cost.projects().begin(), cost.projects().end()});
  Parts modules = select(cost.modules(), hasMoved);
  printParts(cost, "Modules that moved", modules);
  Parts blowUps(cost.blow_ups().begin(), cost.blow_ups().end());
  printFunctions(cost, "Blow-ups", blowUps);

  // Passes and functions have no verdicts, so without one above they would show only noise.
  if (!moved(cost.verdict()) && (cost.unit() == "seconds" || modules.empty()))
    return;
  printParts(cost, "Passes that moved most", select(cost.passes(), [](const v1::Cost::Part &part) {
               return part.base() != part.new_();
             }));
  printFunctions(cost, "Functions that moved most",
                 select(cost.functions(), [&](const v1::Cost::Part &part) {
                   return std::ranges::none_of(blowUps, [&](const v1::Cost::Part &listed) {
                     return listed.name() == part.name() && listed.function() == part.function();
                   });
                 }));
}

} // namespace scevtrack::cli
