add_library(warpdial_window_driver STATIC window_driver.cpp)
target_link_libraries(warpdial_window_driver PUBLIC warpdial_ui warpdial_kernels Qt6::Test)

add_executable(warpdial-bench main.cpp window_benchmark.cpp copy_benchmark.cpp)
target_link_libraries(warpdial-bench PRIVATE warpdial_window_driver)
set_source_files_properties(copy_benchmark.cpp PROPERTIES COMPILE_DEFINITIONS "WARPDIAL_CUDART_PATH=\"${cuda_cudart}\"")
