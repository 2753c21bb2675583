#include "worker/Sharing.h"

#include "proto/wire/Limits.h"

#include <absl/cleanup/cleanup.h>

#include <future>

namespace scevtrack::worker {
namespace {

/// Every share reads the module's types, globals and metadata again.
constexpr size_t leastBytesInShare = limits::mebibyte;

std::optional<Outcome> join(std::vector<Outcome> shares) {
  std::map<size_t, std::pair<answers::Function *, Cost>> byPosition;
  for (Outcome &share : shares) {
    if (share.fault)
      return std::nullopt;
    for (size_t i = 0; i < share.answers.size(); ++i)
      byPosition[share.positions[i]] = {&share.answers[i], share.costs[i]};
  }
  Outcome whole;
  for (const auto &[position, function] : byPosition) {
    whole.answers.push_back(std::move(*function.first));
    whole.costs.push_back(function.second);
  }
  return whole;
}

} // namespace

std::optional<Outcome>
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

  std::vector<std::future<Outcome>> futures;
  Request part = request;
  for (part.shares = lent + 1; part.share < part.shares; ++part.share)
    futures.push_back(std::async(std::launch::async, analyse, part));
  std::vector<Outcome> shares;
  shares.reserve(futures.size());
  for (std::future<Outcome> &future : futures)
    shares.push_back(future.get());
  return join(std::move(shares));
}

} // namespace scevtrack::worker
