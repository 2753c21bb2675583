#include "worker/scev/track/Dependencies.h"

#include <llvm/ADT/DenseSet.h>

using namespace llvm;

namespace scevtrack::scev {

void Dependencies::link(Node &user, ArrayRef<Node *> sources) {
  for (Node *source : sources) {
    // A source that was read before has this user at the head of its list.
    if (source->users && source->users->user == &user)
      continue;
    Link *link =
        spareLinks ? std::exchange(spareLinks, spareLinks->nextSource) : storage.Allocate<Link>();
    std::construct_at(link, Link{&user, source->users, &source->users, user.sources});
    if (link->nextUser)
      link->nextUser->toThis = &link->nextUser;
    source->users = user.sources = link;
  }
}

void Dependencies::drop(Node &result) {
  result.kept = false;
  ++dropped;
  while (Link *link = result.sources) {
    *link->toThis = link->nextUser;
    if (link->nextUser)
      link->nextUser->toThis = link->toThis;
    result.sources = std::exchange(link->nextSource, spareLinks);
    spareLinks = link;
  }
}

void Dependencies::dropUsersOf(Node &input) {
  for (SmallVector<Node *, 32> work{&input}; !work.empty();)
    for (Node *source = work.pop_back_val(); source->users;) {
      work.push_back(source->users->user);
      drop(*work.back());
    }
}

bool Dependencies::areLinksSound(ArrayRef<const Node *> inputs, ArrayRef<const Node *> results) {
  DenseSet<const Link *> listedBySources;
  for (const Node *source : concat<const Node *const>(inputs, results))
    for (Link *const *toLink = &source->users; *toLink; toLink = &(*toLink)->nextUser)
      if ((*toLink)->toThis != toLink || !listedBySources.insert(*toLink).second)
        return false;
  for (const Node *result : results) {
    if (!result->kept && (result->users || result->sources))
      return false;
    for (const Link *link = result->sources; link; link = link->nextSource)
      if (link->user != result || !listedBySources.erase(link))
        return false;
  }
  return listedBySources.empty();
}

} // namespace scevtrack::scev
