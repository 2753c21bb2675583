cmake_minimum_required(VERSION 3.25)
project(check-counts CXX)

find_package(scevtrack 0.1 REQUIRED)

add_executable(check-counts CheckCounts.cpp)
target_link_libraries(check-counts PRIVATE scevtrack::scev)
