#include "server/AnswerReader.h"

#include "proto/wire/Packing.h"

namespace scevtrack::server {

SharedModule AnswerReader::read(const storage::StoredResult &result) {
  constexpr uint32_t valuesInHugeModule = 50'000;
  constexpr size_t modulesKept = 4;
  if (result.answersId == 0)
    return std::make_shared<const answers::Module>();
  std::unique_lock lock(mutex);
  for (const auto &[id, module] : kept)
    if (id == result.answersId)
      return module;
  lock.unlock();

  auto module = std::make_shared<const answers::Module>(
      unpack(storage::packedAnswers(database, result.answersId)));
  if (result.totals.values() >= valuesInHugeModule) {
    lock.lock();
    kept.emplace_front(result.answersId, module);
    kept.resize(std::min(kept.size(), modulesKept));
  }
  return module;
}

} // namespace scevtrack::server
