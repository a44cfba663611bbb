# Each folder with a manifest is a catalogue kernel; nothing else needs to name it.
file(GLOB manifests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */manifest.json)
foreach(manifest ${manifests})
  cmake_path(GET manifest PARENT_PATH id)
  list(APPEND references ${id}/reference.cpp)
  string(APPEND declarations "namespace warpdial::kernels::${id} { extern const Reference kReference; }\n")
  string(APPEND entries "{\"${id}\", &kernels::${id}::kReference}, ")
endforeach()
configure_file(catalogue.cpp.in catalogue.cpp @ONLY)

add_library(warpdial_kernels STATIC ${CMAKE_CURRENT_BINARY_DIR}/catalogue.cpp ${references})
target_link_libraries(warpdial_kernels PUBLIC warpdial_engine)
target_precompile_headers(warpdial_kernels PRIVATE ${common_headers})

# For the CPU baselines.
target_compile_options(warpdial_kernels PRIVATE -fopenmp -O3)
target_link_options(warpdial_kernels INTERFACE -fopenmp)

if(WARPDIAL_APP)
  add_executable(warpdial-precompile precompile/main.cpp)
  target_link_libraries(warpdial-precompile PRIVATE warpdial_kernels)
  set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
  add_custom_command(OUTPUT ${precompiled}
    COMMAND ${CMAKE_COMMAND} -E env WARPDIAL_NVRTC=${cuda_nvrtc} WARPDIAL_CACHE=${PROJECT_BINARY_DIR}/test-cache
            ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:warpdial-precompile> ${precompiled}
    DEPENDS warpdial-precompile
    COMMENT "Compiling the catalogue, for machines with no NVRTC"
    VERBATIM)
  add_library(warpdial_precompiled STATIC ${precompiled})
  target_link_libraries(warpdial_precompiled PUBLIC warpdial_kernels)
  target_compile_options(warpdial_precompiled PRIVATE -Wno-overlength-strings)
endif()
