#include "server/compare/DiffReader.h"

#include "proto/wire/Packing.h"

#include <oneapi/tbb/parallel_invoke.h>

namespace scevtrack::server {

std::shared_ptr<const ModuleDiff> DiffReader::read(const ModulePair &pair, bool sameIr) {
  constexpr uint32_t valuesInHugeModule = 50'000;
  std::tuple key(pair.base.answersId, pair.next.answersId, sameIr);
  if (std::scoped_lock lock(mutex); kept && keptKey == key)
    return kept;

  answers::Module base;
  answers::Module next;
  tbb::parallel_invoke(
      [&] { base = unpack(storage::packedAnswers(database, pair.base.answersId)); },
      [&] { next = unpack(storage::packedAnswers(database, pair.next.answersId)); });
  auto diff = std::make_shared<const ModuleDiff>(std::move(base), std::move(next), sameIr);
  if (pair.next.totals.values() >= valuesInHugeModule) {
    std::scoped_lock lock(mutex);
    keptKey = key;
    kept = diff;
  }
  return diff;
}

} // namespace scevtrack::server
