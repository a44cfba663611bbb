cmake_minimum_required(VERSION 3.22)
project(Warpdial VERSION 1.0.0 LANGUAGES CXX DESCRIPTION "Explore how a GPU runs a CUDA kernel")

include(CMakeDependentOption)
option(WARPDIAL_APP "Build the window and the command line; without them, only the runner, which needs no Qt" ON)
cmake_dependent_option(WARPDIAL_TESTS "Build the tests and the benchmark" ON WARPDIAL_APP OFF)
option(WARPDIAL_WERROR "Treat warnings as errors" OFF)
option(WARPDIAL_UNITY "Compile several files at a time" ON)
option(WARPDIAL_WHEEL "Build for scripts/package: the programs then do not look for CUDA where the build found it" OFF)
option(WARPDIAL_FUZZ "Build the fuzzers, with clang" OFF)
set(WARPDIAL_SANITIZE "" CACHE STRING "Sanitizers for all code, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# A designated initialiser leaves members out on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wpedantic -Wshadow -Wnon-virtual-dtor
  $<$<BOOL:${WARPDIAL_WERROR}>:-Werror>)
if(WARPDIAL_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${WARPDIAL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPDIAL_SANITIZE})
endif()

include(cmake/Batches.cmake)
include(cmake/Cuda.cmake)
include(cmake/Libraries.cmake)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)  # Without it, <fmt/core.h> no longer has fmt::format.
endif()
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# dtl 1.20 has an unused member function that clang 19 and later refuse, unless they read a template only when it is used.
function(read_templates_late source)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON
      COMPILE_OPTIONS "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
  endif()
endfunction()

set(common_headers <algorithm> <filesystem> <functional> <map> <memory> <optional> <span> <stop_token> <string> <variant>
  <vector> <fmt/core.h>)

add_custom_target(warpdial-layers ALL
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
  COMMENT "Checking that dependencies point one way"
  VERBATIM)

add_subdirectory(engine)
add_subdirectory(kernels)
add_subdirectory(app/runner)

# A target that names no batches is one batch.
set(CMAKE_UNITY_BUILD ${WARPDIAL_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(WARPDIAL_APP)
  find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport Svg)
  add_subdirectory(ui)
  add_subdirectory(app)
endif()
if(WARPDIAL_TESTS)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
