find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpdial ${sources})
target_link_libraries(warpdial PRIVATE warpdial_ui warpdial_precompiled CLI11::CLI11)
add_dependencies(warpdial warpdial-runner warpdial-runtime warpdial-capture warpdial-layers)
set_source_files_properties(options.cpp qt_start.cpp PROPERTIES COMPILE_DEFINITIONS "WARPDIAL_VERSION=\"${PROJECT_VERSION}\"")
