# The settings of SCEVTRACK_SANITIZE.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG")
add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr
                    -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
# Clang mangles some of fmt's names unlike the GCC that built Debian's library.
add_compile_definitions(FMT_HEADER_ONLY)
# AddressSanitizer must own the heap.
set(MIMALLOC "")
add_compile_definitions(SCEVTRACK_SANITIZED)
# A plain opt needs this to load the plugin.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
