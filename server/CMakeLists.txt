add_library(server STATIC
  Analyze.cpp Gate.cpp Pairing.cpp Presentation.cpp Report.cpp Runner.cpp Server.cpp
  TrackerService.cpp Validation.cpp
  compare/Comparer.cpp compare/Cost.cpp compare/CostRules.cpp compare/FunctionDiff.cpp
  compare/Matching.cpp compare/Movers.cpp compare/Statistics.cpp compare/Verdicts.cpp
  dispatch/Batch.cpp dispatch/DispatchService.cpp dispatch/Dispatcher.cpp
  history/History.cpp history/Lineage.cpp history/LoopHistory.cpp)
target_link_libraries(server PUBLIC answers channel meters storage spdlog::spdlog
                             PRIVATE ${GRPC_REFLECTION} OpenSSL::Crypto TBB::tbb)
