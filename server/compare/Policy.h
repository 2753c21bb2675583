// The gate of a comparison: which changes fail it, and which a waiver lets pass.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "server/compare/ChangeIndex.h"

namespace scevtrack::server {

class Policy {
public:
  struct Outcome {
    Verdicts failed;
    /// These would have failed too.
    Verdicts waived;

    bool passesByWaiver() const { return waived.any() && !failed.any(); }
  };

  /// Both arguments must outlive it. Throws if the request has an unknown verdict or a bad waiver.
  Policy(const ChangeIndex &index, const v1::CompareRequest &request);

  Outcome judge(const ChangeIndex::Entry &entry);
  bool failsOn(const v1::Cost &cost) const;
  /// The indices of those that fit no entry that was judged.
  std::vector<uint32_t> unusedWaivers() const;

private:
  struct Waiver {
    uint32_t index;
    Verdicts verdicts;
  };

  const ChangeIndex &index;
  /// Those that fail whatever explains them.
  Verdicts forbidden;
  bool onLoss = false;
  bool onCost = false;
  /// By path, function and key.
  std::multimap<std::tuple<std::string_view, std::string_view, uint64_t>, Waiver> waivers;
  std::vector<bool> used;
};

} // namespace scevtrack::server
