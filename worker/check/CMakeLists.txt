file(GLOB sources CONFIGURE_DEPENDS *.cpp run/*.cpp)
add_library(check STATIC ${sources})
target_link_libraries(check PUBLIC adapter)

file(GLOB sources CONFIGURE_DEPENDS generate/*.cpp)
add_library(generator STATIC ${sources})
target_link_libraries(generator PRIVATE fmt::fmt)
