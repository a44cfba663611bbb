

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/kernels/*.cu ${PROJECT_SOURCE_DIR}/kernels/*.cuh ${PROJECT_SOURCE_DIR}/kernels/*.json
  ${PROJECT_SOURCE_DIR}/kernels/*.md ${PROJECT_SOURCE_DIR}/exercises/*.cu ${PROJECT_SOURCE_DIR}/exercises/*.cuh
  ${PROJECT_SOURCE_DIR}/exercises/*.json ${PROJECT_SOURCE_DIR}/exercises/*.md ${PROJECT_SOURCE_DIR}/resources/*.json ${PROJECT_SOURCE_DIR}/resources/*.txt
  ${PROJECT_SOURCE_DIR}/resources/*.svg ${PROJECT_SOURCE_DIR}/resources/*.cuh)
file(GLOB_RECURSE python CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/app/python/warpdial/script/*.py)
list(APPEND embedded ${python} engine/experiment/fill_rule.h engine/gpu/support.cu engine/estimate/probes.cu)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
set(resources ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
add_custom_command(OUTPUT ${resources}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${resources} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)
set_source_files_properties(${resources} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/engine/(debug|program/runtime|program/capture)/")
add_library(warpdial_engine STATIC ${sources} ${resources})
target_include_directories(warpdial_engine PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(warpdial_engine SYSTEM PUBLIC ${cuda_includes})
target_link_libraries(warpdial_engine
  PUBLIC cereal fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE dtl muparser xxhash ICU::uc ICU::i18n ${CMAKE_DL_LIBS})

target_precompile_headers(warpdial_engine PRIVATE ${common_headers})

# The tracer's files are compiled singly, since a larger unit would change what is inlined into its loops.
add_batch(warpdial_engine FOLDERS base platform ptx)
add_batch(warpdial_engine FOLDERS experiment)
add_batch(warpdial_engine FOLDERS source)
add_batch(warpdial_engine FOLDERS compile plan)
add_batch(warpdial_engine FOLDERS analysis)
add_batch(warpdial_engine FOLDERS gpu runner measure)
add_batch(warpdial_engine FOLDERS estimate verify)
add_batch(warpdial_engine FOLDERS propose COLD)
add_batch(warpdial_engine FOLDERS fix exercise COLD)
add_batch(warpdial_engine FOLDERS study code COLD)
add_batch(warpdial_engine FOLDERS program COLD)
add_batch(warpdial_engine FOLDERS saved setup schedule COLD)

# Traced arithmetic must round exactly where the PTX says.
target_compile_options(warpdial_engine PRIVATE -ffp-contract=off)

# The debugger is a library of its own, so that the runner needs libdw neither to be built nor to run.
if(WARPDIAL_APP)
  find_library(WARPDIAL_LIBDW dw REQUIRED)
  find_library(WARPDIAL_LIBELF elf REQUIRED)
  file(GLOB debug_sources CONFIGURE_DEPENDS debug/*.cpp)
  add_library(warpdial_debug STATIC ${debug_sources})
  target_link_libraries(warpdial_debug PUBLIC warpdial_engine PRIVATE ${WARPDIAL_LIBDW} ${WARPDIAL_LIBELF})
  target_precompile_headers(warpdial_debug PRIVATE ${common_headers})
  target_compile_options(warpdial_debug PRIVATE -ffp-contract=off)
  add_batch(warpdial_debug FOLDERS debug)
endif()

list(JOIN cuda_roots ":" roots)
if(WARPDIAL_WHEEL)
  set(roots "")
endif()
set_source_files_properties(platform/cuda_folders.cpp PROPERTIES COMPILE_DEFINITIONS "WARPDIAL_CUDA_ROOTS=\"${roots}\"")

read_templates_late(base/edited_bytes.cpp)
read_templates_late(base/line_diff.cpp)

# A library that is loaded into a user's program. It stands beside `warpdial`, and needs only the C++ library.
function(add_program_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} SHARED ${sources} experiment/tensor_map.cpp platform/channel.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${cuda_includes})
  target_link_libraries(${name} PRIVATE cereal fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} UNITY_BUILD ${WARPDIAL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()
add_program_library(warpdial-runtime program/runtime)
find_file(cupti_header cupti.h PATHS ${cuda_includes} NO_DEFAULT_PATH NO_CACHE)
if(cupti_header)
  add_program_library(warpdial-capture program/capture)
else()
  add_program_library(warpdial-capture program/capture/without_cupti)
endif()
