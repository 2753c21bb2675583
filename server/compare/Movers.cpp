#include "server/compare/Movers.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Packing.h"
#include "proto/wire/Totals.h"
#include "server/compare/CostRules.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>

namespace scevtrack::server {
namespace {

constexpr size_t functionsListed = 10;
constexpr size_t blowUpsListed = 100;

using Shares = google::protobuf::RepeatedPtrField<v1::PipelineResult::Share>;

struct Mover {
  const ModulePair *module;
  Sample cost;
  /// Where the name has not been read yet, the function's index in the new answers.
  size_t index = 0;
  std::optional<std::string> name = std::nullopt;
};

v1::Cost::Part partFor(const answers::Function &function) {
  v1::Cost::Part part;
  part.set_function(toUtf8(function.name));
  if (!function.demangled.empty())
    part.set_demangled(toUtf8(function.demangled));
  return part;
}

class Finder {
public:
  Finder(storage::Database &database, bool inInstructions)
      : database(database), inInstructions(inInstructions) {}

  /// Those that both runs have.
  std::vector<Mover> functionsOf(const ModulePair &pair) const {
    const auto &[base, next, functions] = pair;
    std::vector<Mover> movers;
    if (!next.packedPipeline.empty()) {
      for (const auto &[name, cost] :
           join(base.pipeline().functions(), next.pipeline().functions()))
        if (cost.isPositive())
          movers.emplace_back(&pair, cost).name = name;
    } else if (base.answersId == next.answersId) {
      for (int i = 0; i < next.costs.nanoseconds_size(); ++i)
        movers.push_back({&pair, {costOf(base, i), costOf(next, i)}, static_cast<size_t>(i)});
    } else {
      for (const Match &match : functions)
        if (match.base && match.next)
          movers.push_back(
              {&pair, {costOf(base, *match.base), costOf(next, *match.next)}, *match.next});
    }
    return movers;
  }

  std::map<std::string, Sample> join(const Shares &base, const Shares &next) const {
    std::map<std::string, Sample> costs;
    for (auto [shares, side] : {std::pair(&base, &Sample::base), std::pair(&next, &Sample::next)})
      for (const v1::PipelineResult::Share &share : *shares)
        costs[share.name()].*side += inInstructions ? static_cast<double>(share.instructions())
                                                    : secondsOf(share.nanoseconds());
    return costs;
  }

  /// Adds the `count` that moved most.
  void list(std::vector<Mover> movers, size_t count,
            google::protobuf::RepeatedPtrField<v1::Cost::Part> &out) const {
    count = std::min(count, movers.size());
    std::ranges::partial_sort(movers, movers.begin() + count, {}, [](const Mover &mover) {
      return std::tuple(-std::abs(mover.cost.next - mover.cost.base), mover.module, mover.index);
    });
    movers.resize(count);
    std::map<const ModulePair *, answers::Module> opened;
    for (const Mover &mover : movers)
      if (!mover.name)
        opened[mover.module] = {};
    tbb::parallel_for_each(opened,
                           [&](auto &entry) { entry.second = answersOf(entry.first->next); });
    for (const Mover &mover : movers) {
      v1::Cost::Part &part = *out.Add();
      if (mover.name)
        part.set_function(*mover.name);
      else
        part = partFor(opened[mover.module].at(mover.index));
      part.set_name(mover.module->path());
      part.set_base(mover.cost.base);
      part.set_new_(mover.cost.next);
    }
  }

private:
  answers::Module answersOf(const storage::StoredResult &result) const {
    return unpack(storage::packedAnswers(database, result.answersId));
  }

  double costOf(const storage::StoredResult &result, size_t function) const {
    const auto &costs = inInstructions ? result.costs.instructions() : result.costs.nanoseconds();
    if (std::cmp_greater_equal(function, costs.size()))
      throw Error(Error::DataLoss, "the costs of {} are damaged", result.module.path());
    uint64_t cost = costs[static_cast<int>(function)];
    return inInstructions ? static_cast<double>(cost) : secondsOf(cost);
  }

  storage::Database &database;
  bool inInstructions;
};

void listPasses(const Finder &finder, std::span<const ModulePair> modules, v1::Cost &cost) {
  std::map<std::string, Sample> passes;
  for (const auto &[base, next, functions] : modules)
    for (const auto &[name, share] :
         finder.join(base.pipeline().passes(), next.pipeline().passes()))
      passes[name] += share;
  for (const auto &[name, share] : passes) {
    v1::Cost::Part &part = *cost.add_passes();
    part.set_name(name);
    part.set_base(share.base);
    part.set_new_(share.next);
  }
  std::stable_sort(cost.mutable_passes()->pointer_begin(), cost.mutable_passes()->pointer_end(),
                   [](const auto *a, const auto *b) { return movementOf(*a) > movementOf(*b); });
}

} // namespace

void listMovers(storage::Database &database, std::span<const ModulePair> modules,
                bool inInstructions, Detail detail, v1::Cost &cost) {
  Finder finder(database, inInstructions);
  std::vector<std::vector<Mover>> byModule(modules.size());
  tbb::parallel_for(size_t{0}, modules.size(),
                    [&](size_t i) { byModule[i] = finder.functionsOf(modules[i]); });
  std::vector<Mover> movers;
  std::vector<Mover> blowUps;
  for (std::vector<Mover> &functions : byModule)
    for (Mover &mover : functions) {
      if (isBlowUp(mover.cost, inInstructions, mover.module->edited()))
        blowUps.push_back(mover);
      if (detail == Detail::Full && mover.cost.base != mover.cost.next)
        movers.push_back(std::move(mover));
    }
  finder.list(std::move(movers), functionsListed, *cost.mutable_functions());
  finder.list(std::move(blowUps), blowUpsListed, *cost.mutable_blow_ups());
  listPasses(finder, modules, cost);
}

} // namespace scevtrack::server
