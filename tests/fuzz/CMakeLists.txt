# libFuzzer programs for the parsers, as a project of their own for clang. scripts/fuzz builds and runs them.
cmake_minimum_required(VERSION 3.25)
project(wavetile_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -DWAVETILE_HAS_CUDA=0 ${sanitizers})
add_link_options(${sanitizers})
include_directories(${root})
link_libraries(spdlog::spdlog)

file(GLOB text_sources ${root}/io/text/*.cpp)
add_library(text STATIC ${text_sources})

# ARGN holds patterns for the sources that NAME_fuzzer.cpp needs.
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB sources ${name}_fuzzer.cpp ${ARGN})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE text)
endfunction()

add_fuzzer(quantity)
add_fuzzer(expression io/expression/parser.cpp io/expression/tokens.cpp solver/expression/*.cpp)
add_fuzzer(table io/tables/table.cpp io/tables/columns.cpp)
add_fuzzer(gds io/layouts/*.cpp solver/geometry/scan_lines.cpp)
add_fuzzer(gprmax io/gprmax/*.cpp io/files/staged_files.cpp io/tables/table.cpp io/tables/columns.cpp io/yaml/emit.cpp)
target_link_libraries(gprmax PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
