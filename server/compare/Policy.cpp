#include "server/compare/Policy.h"

#include "proto/wire/Error.h"

#include <charconv>

namespace scevtrack::server {
namespace {

constexpr int mostWaivers = 100'000;

uint64_t keyOf(const v1::Waiver &waiver) {
  const std::string &id = waiver.loop_id();
  uint64_t key = 0;
  const char *end = std::from_chars(id.data(), id.data() + id.size(), key, 16).ptr;
  if (!id.empty() && end != id.data() + 2 * sizeof key)
    throw Error(Error::InvalidArgument,
                "the waiver for {} has '{}' for a loop's id, which is 16 hexadecimal digits",
                waiver.path(), id);
  return key;
}

} // namespace

Policy::Policy(const ChangeIndex &index, const v1::CompareRequest &request)
    : index(index), onLoss(request.fail_on().empty()) {
  for (const std::string &name : request.fail_on()) {
    onLoss |= name == "loss";
    onCost |= name == "cost" || name == "change" || name == "any";
    if (name != "loss" && name != "cost")
      forbidden |= Verdicts::named(name);
  }
  if (request.waivers_size() > mostWaivers)
    throw Error(Error::ResourceExhausted, "more than {} waivers", mostWaivers);
  for (const v1::Waiver &waiver : request.waivers()) {
    Verdicts verdicts;
    for (const std::string &name : waiver.verdicts())
      verdicts |= Verdicts::named(name);
    waivers.insert({{waiver.path(), waiver.function(), keyOf(waiver)},
                    {static_cast<uint32_t>(used.size()), verdicts}});
    used.push_back(false);
  }
}

Policy::Outcome Policy::judge(const ChangeIndex::Entry &entry) {
  Verdicts failed = entry.verdicts & forbidden;
  if (onLoss)
    failed |= entry.unexplained;
  if (waivers.empty())
    return {failed, {}};
  Verdicts accepted;
  for (uint64_t key : entry.keys)
    for (auto [waiver, end] =
             waivers.equal_range({index.pathOf(entry), index.functionOf(entry).name, key});
         waiver != end; ++waiver)
      if ((waiver->second.verdicts & entry.verdicts).any()) {
        accepted |= waiver->second.verdicts;
        used[waiver->second.index] = true;
      }
  return {failed.without(accepted), failed & accepted};
}

bool Policy::failsOn(const v1::Cost &cost) const {
  bool regressed = cost.verdict() == v1::Cost::REGRESSED;
  return (onLoss || onCost) &&
         (!cost.blow_ups().empty() || (regressed && (onCost || !cost.due_to_edits())));
}

std::vector<uint32_t> Policy::unusedWaivers() const {
  std::vector<uint32_t> unused;
  for (uint32_t i = 0; i < used.size(); ++i)
    if (!used[i])
      unused.push_back(i);
  return unused;
}

} // namespace scevtrack::server
