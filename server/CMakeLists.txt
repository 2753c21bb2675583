add_library(server STATIC
  Analyze.cpp Gate.cpp Installation.cpp Presentation.cpp Report.cpp Runner.cpp Server.cpp
  TrackerService.cpp Validation.cpp
  compare/Comparer.cpp compare/Cost.cpp compare/FunctionDiff.cpp compare/Matching.cpp
  compare/Verdicts.cpp
  dispatch/Batch.cpp dispatch/DispatchService.cpp dispatch/Dispatcher.cpp dispatch/WorkerProcess.cpp)
target_link_libraries(server PUBLIC answers channel storage spdlog::spdlog
                             PRIVATE ${GRPC_REFLECTION} OpenSSL::Crypto TBB::tbb)
