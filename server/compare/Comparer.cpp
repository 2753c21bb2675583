#include "server/compare/Comparer.h"

#include "proto/wire/Limits.h"
#include "server/Validation.h"
#include "server/compare/Policy.h"

#include <set>

namespace scevtrack::server {
namespace {

using Entry = ChangeIndex::Entry;

constexpr size_t indexesKept = 8;
constexpr uint32_t defaultMaxValues = 5;
constexpr size_t mostSummarisedProjects = 1000;

Verdicts selection(const v1::CompareRequest &request) {
  Verdicts selected = Verdicts::named(request.only().empty() ? "change" : "never");
  for (const std::string &name : request.only())
    if (name != "cost")
      selected |= Verdicts::named(name);
  return selected;
}

bool isInScope(const ChangeIndex &index, const Entry &entry, const v1::CompareRequest &request) {
  auto holdsFunction = [&](const std::string &name) {
    return name.find(request.function()) != std::string::npos;
  };
  return isInProject(index.pathOf(entry), request.project()) &&
         (request.function().empty() || holdsFunction(index.functionOf(entry).name) ||
          holdsFunction(index.functionOf(entry).demangled));
}

/// Applies the gate and counts the verdicts. Returns the changes to list, on all pages.
std::vector<const Entry *> sift(const ChangeIndex &index, const v1::CompareRequest &request,
                                Policy &policy, v1::Comparison &comparison) {
  Verdicts wanted = selection(request);
  Verdicts failed;
  VerdictCounts counts;
  std::vector<const Entry *> listed;
  std::vector<const Entry *> waived;
  for (const Entry &entry : index.entries()) {
    Policy::Outcome outcome = policy.judge(entry);
    failed |= outcome.failed;
    comparison.set_changes_waived(comparison.changes_waived() + outcome.passesByWaiver());
    if (!isInScope(index, entry, request))
      continue;
    counts.add(entry.verdicts);
    if ((entry.verdicts & wanted).any() && (!request.only_failing() || outcome.failed.any()))
      (outcome.passesByWaiver() ? waived : listed).push_back(&entry);
  }
  failed.appendNames(*comparison.mutable_failed_on());
  if (policy.failsOn(comparison.cost()))
    comparison.add_failed_on("cost");
  counts.appendTo(*comparison.mutable_counts());
  listed.insert(listed.end(), waived.begin(), waived.end());
  return listed;
}

void listChangedProjects(const ChangeIndex &index, v1::Comparison &comparison) {
  std::set<uint32_t> modules;
  std::set<std::string> projects;
  for (const Entry &entry : index.entries())
    if (modules.insert(entry.module).second)
      for (const std::string &project : trackedDepths.projectsOf(index.pathOf(entry)))
        if (projects.size() < mostSummarisedProjects)
          projects.insert(project);
  comparison.mutable_changed_projects()->Add(projects.begin(), projects.end());
}

/// Adds the changes of `page`, or as many as fit in a response.
void addChanges(const ChangeIndex &index, std::span<const Entry *const> page, size_t maxValues,
                Policy &policy, v1::Comparison &comparison) {
  size_t bytes = comparison.ByteSizeLong();
  for (v1::Change &change : index.describe(page, maxValues)) {
    Policy::Outcome outcome = policy.judge(*page[comparison.changes_size()]);
    outcome.failed.appendNames(*change.mutable_failed_on());
    outcome.waived.appendNames(*change.mutable_waived());
    bytes += change.ByteSizeLong();
    if (bytes > limits::pageBytes && !comparison.changes().empty())
      break;
    *comparison.add_changes() = std::move(change);
  }
}

/// A project's share of `whole`, with its own blow-ups.
v1::Cost costOf(const v1::Cost::Part &project, const v1::Cost &whole) {
  v1::Cost cost;
  cost.set_verdict(project.verdict());
  cost.set_unit(whole.unit());
  cost.set_base(project.base());
  cost.set_new_(project.new_());
  if (project.has_band())
    *cost.mutable_band() = project.band();
  cost.set_due_to_edits(whole.due_to_edits());
  for (const v1::Cost::Part &function : whole.blow_ups())
    if (isInProject(function.name(), project.name()))
      *cost.add_blow_ups() = function;
  return cost;
}

} // namespace

v1::Comparison Comparer::compare(const v1::Run &base, const v1::Run &next,
                                 const v1::CompareRequest &request) {
  std::shared_ptr<const ChangeIndex> index =
      indexFor(base, next, std::max(request.project_depth(), 1U));
  Policy policy(*index, request);
  v1::Comparison comparison = index->overview();
  std::vector<const Entry *> listed = sift(*index, request, policy, comparison);
  comparison.set_total_changes(listed.size());
  if (request.page_token().empty()) {
    auto &modules = *comparison.mutable_cost()->mutable_modules();
    if (request.has_max_module_costs() &&
        std::cmp_greater(modules.size(), request.max_module_costs()))
      modules.erase(modules.begin() + request.max_module_costs(), modules.end());
    listChangedProjects(*index, comparison);
    for (uint32_t waiver : policy.unusedWaivers())
      comparison.add_unused_waivers(waiver);
  } else {
    clearParts(*comparison.mutable_cost());
  }

  size_t first = std::min<size_t>(pageStartOf(request.page_token()), listed.size());
  size_t size = std::min<size_t>(pageSizeOf(request.page_size()), listed.size() - first);
  addChanges(*index, std::span(listed).subspan(first, size),
             request.has_max_values() ? request.max_values() : defaultMaxValues, policy,
             comparison);
  if (size_t end = first + comparison.changes_size(); end < listed.size())
    comparison.set_next_page_token(std::to_string(end));
  return comparison;
}

std::map<std::string, v1::Step> Comparer::summarise(const v1::Run &base, const v1::Run &next) {
  struct Part {
    VerdictCounts counts;
    Verdicts failed;
    v1::Cost cost;
  };
  ChangeIndex index(reader, base, next, trackedDepths, Detail::Brief);
  Policy policy(index, v1::CompareRequest::default_instance());
  std::map<std::string, Part> parts;
  const v1::Cost &whole = parts[""].cost = index.overview().cost();
  for (const v1::Cost::Part &project : whole.projects())
    parts[project.name()].cost = costOf(project, whole);
  for (const Entry &entry : index.entries()) {
    std::vector<std::string> projects = trackedDepths.projectsOf(index.pathOf(entry));
    projects.emplace_back();
    for (const std::string &project : projects) {
      parts[project].counts.add(entry.verdicts);
      parts[project].failed |= policy.judge(entry).failed;
    }
  }

  std::map<std::string, v1::Step> steps;
  for (const auto &[project, part] : parts) {
    v1::Step &step = steps[project];
    *step.mutable_summary() = part.counts.summary();
    part.failed.appendNames(*step.mutable_failed_on());
    if (policy.failsOn(whole) && policy.failsOn(part.cost))
      step.add_failed_on("cost");
    clearParts(*step.mutable_cost() = part.cost);
  }
  return steps;
}

std::shared_ptr<const ChangeIndex> Comparer::indexFor(const v1::Run &base, const v1::Run &next,
                                                      unsigned projectDepth) {
  Depths depths{projectDepth, projectDepth};
  {
    std::scoped_lock lock(mutex);
    for (const auto &index : recent)
      if (index->overview().base().id() == base.id() &&
          index->overview().new_().id() == next.id() && index->depths() == depths)
        return index;
  }
  auto index = std::make_shared<const ChangeIndex>(reader, base, next, depths, Detail::Full);
  std::scoped_lock lock(mutex);
  recent.push_front(index);
  if (recent.size() > indexesKept)
    recent.pop_back();
  return index;
}

} // namespace scevtrack::server
