#include "proto/wire/Totals.h"

#include "proto/wire/Statuses.h"

#include <numeric>

namespace scevtrack {

v1::Totals totalsOf(const v1::ModuleResult &module) {
  v1::Totals totals;
  totals.set_modules(module.status() != v1::SKIPPED);
  totals.set_failed_modules(blamesInput(module.status()) || blamesEngine(module.status()));
  totals.set_functions(module.functions_size());
  totals.set_analysis_seconds(module.analysis_seconds());
  if (module.has_instructions())
    totals.set_instructions(module.instructions());
  for (const v1::FunctionResult &function : module.functions())
    for (const v1::LoopResult &loop : function.loops()) {
      totals.set_loops(totals.loops() + 1);
      totals.set_exact(totals.exact() + loop.has_exact());
      totals.set_constant_max(totals.constant_max() + loop.has_constant_max());
      totals.set_symbolic_max(totals.symbolic_max() + loop.has_symbolic_max());
      totals.set_predicated(totals.predicated() + loop.has_predicated());
      totals.set_bounded(totals.bounded() + (!loop.has_exact() &&
                                             (loop.has_constant_max() || loop.has_symbolic_max())));
      totals.set_values(totals.values() + loop.value_count());
      totals.set_recurrences(totals.recurrences() + loop.recurrence_count());
    }
  return totals;
}

void accumulate(v1::Totals &sum, const v1::Totals &part) {
  sum.set_modules(sum.modules() + part.modules());
  sum.set_failed_modules(sum.failed_modules() + part.failed_modules());
  sum.set_functions(sum.functions() + part.functions());
  sum.set_loops(sum.loops() + part.loops());
  sum.set_exact(sum.exact() + part.exact());
  sum.set_constant_max(sum.constant_max() + part.constant_max());
  sum.set_symbolic_max(sum.symbolic_max() + part.symbolic_max());
  sum.set_predicated(sum.predicated() + part.predicated());
  sum.set_bounded(sum.bounded() + part.bounded());
  sum.set_values(sum.values() + part.values());
  sum.set_recurrences(sum.recurrences() + part.recurrences());
  sum.set_analysis_seconds(sum.analysis_seconds() + part.analysis_seconds());
  if (part.has_instructions())
    sum.set_instructions(sum.instructions() + part.instructions());
}

Spending spendingOf(const v1::PackedCosts &costs, const v1::PipelineResult &pipeline) {
  Spending sum{std::reduce(costs.nanoseconds().begin(), costs.nanoseconds().end()),
               std::reduce(costs.instructions().begin(), costs.instructions().end())};
  for (const v1::PipelineResult::Share &pass : pipeline.passes()) {
    sum.nanoseconds += pass.nanoseconds();
    sum.instructions += pass.instructions();
  }
  return sum;
}

void setSpending(v1::ModuleResult &module, Spending spending) {
  module.set_analysis_seconds(secondsOf(spending.nanoseconds));
  if (spending.instructions > 0)
    module.set_instructions(spending.instructions);
}

} // namespace scevtrack
