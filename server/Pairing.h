// Times two runs by turns, so that whatever slows the machine slows both alike.
//
// In a round, two fresh workers share one core. Each module goes to one and then at once to the
// other, and who goes first alternates. A process keeps its luck with addresses and physical pages
// for life, so only whole rounds are independent samples.
#pragma once

#include "server/dispatch/Dispatcher.h"
#include "storage/Database.h"

#include <array>
#include <stop_token>

namespace scevtrack::server {

struct PairedRun {
  uint32_t id;
  v1::Options options;
  v1::Analyst analyst;
};

/// Requires two runs of the same modules, each with all its results. Replaces their costs by the
/// means over the rounds, and their hosts by this one. See StartPairRequest for `rounds`.
void timeByTurns(storage::Database &database, Dispatcher &dispatcher,
                 std::array<PairedRun, 2> &runs, unsigned rounds, const std::stop_token &stop);

} // namespace scevtrack::server
