file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(storage STATIC ${sources})
target_link_libraries(storage PUBLIC wire SQLiteCpp)
