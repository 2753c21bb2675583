// Strata 6 and 7: what the counts add to the expression and bounds of a value.
#pragma once

#include "worker/scev/Core.h"

namespace scevtrack::scev {

/// Pushes extensions and divisions inside the recurrences of `a`, where `noWrapOf` allows it.
/// `noWrapOf(recurrence, wanted)` may stop once it has found one of the wanted ways.
Ref unblockRecurrences(Algebra &algebra, Ref a, llvm::function_ref<Wraps(Ref, Wraps)> noWrapOf);

RecurrenceFacts studyRecurrence(Core &core, Ref recurrence);
Ref refineExpression(Core &core, Ref a);

/// The values whose descriptions `describeValue` reads.
llvm::SmallVector<const llvm::Value *, 2> descriptionInputs(Core &core, const llvm::Value &value);
RefinedFacts describeValue(Core &core, const llvm::Value &value);

} // namespace scevtrack::scev
