// What must stay true of a module while it shrinks. Names and positions do not survive that, so an
// item is known by its cause: the verdict and rule, the finding's cause, the crash's message.
#pragma once

#include "scevtrack/v1/worker.pb.h"

#include <span>

namespace scevtrack::server {

class Property {
public:
  /// The results of the run, and then of its base if there is one.
  using Results = std::span<const v1::TaskResult>;

  /// Throws if the stored results have nothing that fits the item.
  Property(const v1::Item &item, Results stored);

  const v1::Witness &first() const { return original; }
  v1::Witness find(Results results) const;

  /// Leaves out the checks that this does not need.
  void narrow(v1::Options &options) const;

private:
  enum class Kind : uint8_t { Change, Failure, Finding, Unknown };
  struct Candidate {
    std::string signature;
    std::string header;
    v1::Witness witness;
    v1::CheckKind check = v1::CHECK_KIND_UNSPECIFIED;
  };

  std::vector<Candidate> candidatesIn(Results results) const;
  void addChanges(Results results, std::vector<Candidate> &candidates) const;

  Kind kind;
  std::string verdict;
  std::string signature;
  v1::CheckKind check = v1::CHECK_KIND_UNSPECIFIED;
  v1::Witness original;
};

} // namespace scevtrack::server
