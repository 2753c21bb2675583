#include "server/check/Findings.h"

#include "proto/wire/Statuses.h"

#include <algorithm>
#include <set>

namespace scevtrack::server {
namespace {

constexpr int findingsListed = 100;

v1::CheckReport::Group &groupOf(v1::CheckReport &report, const v1::Finding &finding) {
  for (v1::CheckReport::Group &group : *report.mutable_groups())
    if (group.cause() == finding.cause())
      return group;
  v1::CheckReport::Group &group = *report.add_groups();
  group.set_kind(finding.kind());
  group.set_cause(finding.cause());
  return group;
}

} // namespace

void addToReport(v1::CheckReport &report, const v1::ModuleResult &module) {
  report.set_failed_modules(report.failed_modules() + blamesEngine(module.status()));
  std::map<v1::CheckKind, std::set<std::string_view>> functions;
  for (const v1::Finding &finding : module.check().findings()) {
    functions[finding.kind()].insert(finding.function());
    v1::CheckReport::Group &group = groupOf(report, finding);
    group.set_functions(group.functions() + 1);
    if (group.findings_size() < findingsListed)
      (*group.add_findings() = finding).set_path(module.path());
  }
  report.set_false_functions(report.false_functions() + functions[v1::EXECUTION].size());
  report.set_order_dependent_functions(report.order_dependent_functions() +
                                       functions[v1::ORDER].size());
  report.set_stale_functions(report.stale_functions() + functions[v1::STALENESS].size());

  const auto &reflection = *v1::Coverage::GetReflection();
  for (int i = 0; i < v1::Coverage::descriptor()->field_count(); ++i) {
    const auto *field = v1::Coverage::descriptor()->field(i);
    reflection.SetUInt32(report.mutable_coverage(), field,
                         reflection.GetUInt32(report.coverage(), field) +
                             reflection.GetUInt32(module.check().coverage(), field));
  }
}

void rankGroups(v1::CheckReport &report) {
  auto &groups = *report.mutable_groups();
  std::sort(groups.pointer_begin(), groups.pointer_end(), [](const auto *a, const auto *b) {
    return std::tuple(a->kind(), b->functions(), a->cause()) <
           std::tuple(b->kind(), a->functions(), b->cause());
  });
}

} // namespace scevtrack::server
