#include "worker/Sharing.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Packing.h"

#include <absl/cleanup/cleanup.h>

#include <future>

namespace scevtrack::worker {
namespace {

/// Every share reads the module's types, globals and metadata again.
constexpr size_t leastBytesInShare = limits::mebibyte;

struct Share {
  /// Without its answers.
  Outcome outcome;
  std::vector<std::string> packedFunctions;
};

Share packed(Outcome outcome) {
  std::vector<std::string> pieces = packFunctions(std::exchange(outcome.answers, {}));
  return {std::move(outcome), std::move(pieces)};
}

std::optional<v1::TaskResult> join(std::vector<Share> shares) {
  std::map<size_t, std::pair<std::string, Cost>> byPosition;
  for (auto &[outcome, pieces] : shares) {
    if (outcome.fault)
      return std::nullopt;
    for (size_t i = 0; i < pieces.size(); ++i)
      byPosition[outcome.positions[i]] = {std::move(pieces[i]), outcome.costs[i]};
  }
  v1::TaskResult whole;
  whole.set_status(v1::OK);
  std::vector<std::string> pieces;
  for (auto &[position, function] : byPosition) {
    pieces.push_back(std::move(function.first));
    whole.mutable_costs()->add_nanoseconds(function.second.nanoseconds);
  }
  whole.set_answers(pack(pieces));
  return whole;
}

} // namespace

std::optional<v1::TaskResult>
Sharing::tryInShares(const std::string &content, const Request &request,
                     const std::function<Outcome(const Request &)> &analyse) {
  if (content.size() < 2 * leastBytesInShare || !content.starts_with("BC\xC0\xDE") ||
      request.wantsAbridged || !request.focus.empty())
    return std::nullopt;
  size_t lent = 0;
  for (size_t before = spare; !spare.compare_exchange_weak(
           before, before - (lent = std::min(before, content.size() / leastBytesInShare - 1)));) {
  }
  absl::Cleanup giveBack = [&] { spare += lent; };
  if (lent == 0)
    return std::nullopt;

  std::vector<std::future<Share>> futures;
  Request part = request;
  for (part.shares = lent + 1; part.share < part.shares; ++part.share)
    futures.push_back(
        std::async(std::launch::async, [&analyse, part] { return packed(analyse(part)); }));
  std::vector<Share> shares;
  shares.reserve(futures.size());
  for (std::future<Share> &future : futures)
    shares.push_back(future.get());
  return join(std::move(shares));
}

} // namespace scevtrack::worker
