add_library(scev STATIC
  Core.cpp Evolution.cpp
  expr/Casts.cpp expr/ExprPool.cpp expr/Extremes.cpp expr/Products.cpp expr/Recurrences.cpp
  expr/Rewriting.cpp expr/Sums.cpp
  values/Choices.cpp values/Induction.cpp values/NoWrap.cpp values/Operations.cpp values/Values.cpp
  values/Widening.cpp
  facts/Behaviour.cpp facts/Bounds.cpp facts/Glance.cpp facts/Guards.cpp facts/Leaves.cpp
  facts/Multiples.cpp
  facts/Proofs.cpp facts/Ranges.cpp facts/Refinement.cpp facts/Scope.cpp facts/Travel.cpp
  counts/Combining.cpp counts/Conditions.cpp counts/Counting.cpp counts/Division.cpp
  counts/Equality.cpp counts/Invariant.cpp counts/Narrowed.cpp counts/Ordered.cpp
  counts/Polynomial.cpp counts/Shifts.cpp counts/Simulation.cpp counts/Tests.cpp)
target_link_libraries(scev PUBLIC llvm)
