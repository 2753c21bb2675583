add_library(storage STATIC Database.cpp Modules.cpp Results.cpp Runs.cpp Schema.cpp)
target_link_libraries(storage PUBLIC wire SQLiteCpp)
