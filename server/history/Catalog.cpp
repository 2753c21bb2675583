#include "server/history/Catalog.h"

#include <algorithm>

namespace scevtrack::server {
namespace {

constexpr int mostChoices = 200;
constexpr size_t mostRivals = 8;
constexpr size_t familiesKept = 16;

void addChoice(google::protobuf::RepeatedPtrField<std::string> &choices, const std::string &name) {
  if (!name.empty() && choices.size() < mostChoices &&
      std::ranges::find(choices, name) == choices.end())
    *choices.Add() = name;
}

/// All that a Lineage takes from its model, but for the run itself.
std::vector<std::string> kindOf(const v1::Run &run) {
  const v1::Options &options = run.options();
  std::vector<std::string> kind{options.engine(),      options.pipeline(),
                                options.passes(),      options.meter(),
                                run.labels().corpus(), std::to_string(run.analyst().hash_scheme())};
  kind.insert(kind.end(), options.llvm_options().begin(), options.llvm_options().end());
  return kind;
}

} // namespace

Catalog::Catalog(storage::Database &database)
    : complete(storage::completeRuns(database)), ancestry(storage::loadAncestry(database)) {
  for (const v1::Run &run : complete)
    if (!run.has_partner()) {
      addChoice(*choices.mutable_engines(), run.options().engine());
      addChoice(*choices.mutable_corpora(), run.labels().corpus());
      addChoice(*choices.mutable_branches(), run.labels().branch());
    }
}

std::shared_ptr<const Catalog::Family> Catalog::familyOf(const v1::Run &model,
                                                         const std::string &corpus) const {
  // Models of one kind share a lineage, if each is the run that it would take for its commit
  // anyway.
  std::vector<std::string> key = kindOf(model);
  auto usual = std::ranges::find_if(complete, [&](const v1::Run &run) {
    return run.labels().commit() == model.labels().commit() && !run.has_partner() &&
           kindOf(run) == key;
  });
  bool isUsual = usual != complete.end() && usual->id() == model.id();
  key.insert(key.end(), {corpus, isUsual ? "" : std::to_string(model.id())});

  std::scoped_lock lock(mutex);
  if (auto known = families.find(key); known != families.end())
    return known->second;
  if (families.size() == familiesKept)
    families.clear();
  if (corpus.empty())
    return families[key] = std::make_shared<Family>(model, complete, ancestry);
  std::vector<v1::Run> runs;
  std::ranges::copy_if(complete, std::back_inserter(runs),
                       [&](const v1::Run &run) { return run.labels().corpus() == corpus; });
  return families[key] = std::make_shared<Family>(model, runs, ancestry);
}

std::vector<const v1::Run *> Catalog::rivalsOf(const v1::Run &run) const {
  auto likeness = [&](const v1::Run &other) {
    return std::pair(other.labels().commit() == run.labels().commit(),
                     other.corpus_digest() == run.corpus_digest());
  };
  std::map<std::string_view, const v1::Run *> byEngine;
  for (const v1::Run &other : complete) {
    const std::string &engine = other.options().engine();
    if (engine == run.options().engine() ||
        other.options().pipeline() != run.options().pipeline() ||
        other.analyst().hash_scheme() != run.analyst().hash_scheme() ||
        likeness(other) == std::pair(false, false))
      continue;
    if (auto best = byEngine.find(engine); best == byEngine.end()
                                               ? byEngine.size() < mostRivals
                                               : likeness(other) > likeness(*best->second))
      byEngine[engine] = &other;
  }
  std::vector<const v1::Run *> rivals;
  rivals.reserve(byEngine.size());
  for (const auto &[engine, rival] : byEngine)
    rivals.push_back(rival);
  return rivals;
}

} // namespace scevtrack::server
