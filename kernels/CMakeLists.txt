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
