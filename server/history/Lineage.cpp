#include "server/history/Lineage.h"

#include <queue>
#include <set>
#include <unordered_set>

namespace scevtrack::server {
namespace {

/// Of a commit's runs, the one that is most like the model has the most to say.
auto likeness(const v1::Options &options, const v1::Options &model) {
  return std::tuple(options.passes() == model.passes(),
                    std::ranges::equal(options.llvm_options(), model.llvm_options()),
                    options.meter() == model.meter());
}

} // namespace

Lineage::Lineage(const v1::Run &model, const std::vector<v1::Run> &runs, storage::Ancestry ancestry)
    : ancestry(std::move(ancestry)) {
  const v1::Options &options = model.options();
  auto gather = [&](bool anyCorpus) {
    for (const v1::Run &run : runs) {
      if (run.has_partner() || run.options().engine() != options.engine() ||
          run.options().pipeline() != options.pipeline() ||
          run.analyst().hash_scheme() != model.analyst().hash_scheme() ||
          (!anyCorpus && run.labels().corpus() != model.labels().corpus()))
        continue;
      v1::Run &chosen = byCommit.try_emplace(run.labels().commit(), run).first->second;
      if (likeness(run.options(), options) > likeness(chosen.options(), options))
        chosen = run;
    }
  };
  byCommit[model.labels().commit()] = model;
  gather(/*anyCorpus=*/false);
  // A corpus is named after its folder, and each commit may have had a folder of its own.
  if (byCommit.size() == 1)
    gather(/*anyCorpus=*/true);
  numberGenerations();
}

void Lineage::numberGenerations() {
  std::vector<std::pair<std::string_view, bool>> work;
  work.reserve(byCommit.size());
  for (const auto &[commit, run] : byCommit)
    work.emplace_back(commit, false);
  while (!work.empty()) {
    auto [commit, parentsDone] = work.back();
    work.pop_back();
    auto parents = ancestry.find(std::string(commit));
    // A commit is entered before its parents, so a cycle ends there.
    if ((!parentsDone && !generations.try_emplace(commit, 0).second) || parents == ancestry.end())
      continue;
    if (!parentsDone)
      work.emplace_back(commit, true);
    for (const std::string &parent : parents->second)
      if (parentsDone)
        generations[commit] = std::max(generations[commit], generations[parent] + 1);
      else
        work.emplace_back(parent, false);
  }
}

const v1::Run *Lineage::baselineOf(const v1::Run &run) const {
  // Youngest generation first, and within one, in the order of discovery.
  std::priority_queue<std::tuple<size_t, int, const std::string *>> frontier;
  std::unordered_set<std::string_view> seen{run.labels().commit()};
  int order = 0;
  auto visitParentsOf = [&](const std::string &commit) {
    if (auto parents = ancestry.find(commit); parents != ancestry.end())
      for (const std::string &parent : parents->second)
        if (seen.insert(parent).second)
          frontier.emplace(generations.at(parent), --order, &parent);
  };
  for (visitParentsOf(run.labels().commit()); !frontier.empty();) {
    const std::string &commit = *std::get<const std::string *>(frontier.top());
    if (auto found = byCommit.find(commit); found != byCommit.end())
      return &found->second;
    frontier.pop();
    visitParentsOf(commit);
  }
  return nullptr;
}

std::vector<Lineage::Link> Lineage::links() const {
  std::vector<const v1::Run *> byDate;
  byDate.reserve(byCommit.size());
  for (const auto &[commit, run] : byCommit)
    byDate.push_back(&run);
  std::ranges::sort(byDate, {}, [](const v1::Run *run) {
    return std::pair(std::string_view(run->labels().date()), run->id());
  });

  std::vector<Link> ordered;
  std::set<const v1::Run *> placed;
  for (const v1::Run *start : byDate) {
    std::vector<Link> chain;
    for (const v1::Run *run = start; run && placed.insert(run).second; run = chain.back().previous)
      chain.push_back({run, baselineOf(*run)});
    if (!chain.empty() && !ordered.empty() &&
        !ancestry.contains(chain.back().run->labels().commit()))
      chain.back().previous = ordered.back().run;
    ordered.insert(ordered.end(), chain.rbegin(), chain.rend());
  }
  return ordered;
}

} // namespace scevtrack::server
