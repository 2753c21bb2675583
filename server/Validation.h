// Checks what clients send, and fills in the defaults. Each function throws on bad input.
#pragma once

#include "scevtrack/v1/api.pb.h"

namespace scevtrack::server {

/// In UTC, so that dates sort as text. Empty means now.
std::string normaliseDate(const std::string &date);

/// `serverJobs` is the most that the server's own worker may use. Rebuilds a stale engine.
v1::Options completeOptions(v1::Options options, unsigned serverJobs);

void checkEntry(const v1::ModuleEntry &entry);
void checkContent(const std::string &content);

/// Also sorts the modules by path.
v1::StartRunRequest completeRunRequest(v1::StartRunRequest request, unsigned serverJobs);
v1::StartPairRequest completePairRequest(v1::StartPairRequest request, unsigned serverJobs);

uint32_t pageSizeOf(uint32_t requested);
/// A page token is a number, or empty for `first`.
uint32_t pageStartOf(const std::string &token, uint32_t first = 0);

} // namespace scevtrack::server
