find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(warpdial_test_support STATIC support/support.cpp support/traced_gpu.cpp support/snippets.cpp
  support/arithmetic_answers.cpp support/arithmetic_inputs.cpp support/arithmetic_kernels.cpp
  support/product_kernel.cpp support/product_trials.cpp support/bulk_launches.cpp
  support/launches.cpp support/variants.cpp support/recorded_run.cpp fuzz/targets.cpp)
target_link_libraries(warpdial_test_support PUBLIC warpdial_kernels warpdial_debug GTest::gtest GTest::gmock)
target_compile_options(warpdial_test_support PRIVATE ${cold_options})
target_compile_definitions(warpdial_test_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

add_executable(warpdial-stand-in-runner support/runner/main.cpp)
target_link_libraries(warpdial-stand-in-runner PRIVATE warpdial_test_support)

function(add_suite name)
  cmake_parse_arguments(suite "" "" "FOLDERS;LIBRARIES" ${ARGN})
  list(TRANSFORM suite_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  add_batch(${name} FOLDERS ${suite_FOLDERS} SIZE 24)
  target_link_libraries(${name} PRIVATE warpdial_test_support ${suite_LIBRARIES})
  target_compile_options(${name} PRIVATE -O0)
  link_engine_first(${name})
  target_precompile_headers(${name} PRIVATE <gmock/gmock.h> ${common_headers})
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300
    ENVIRONMENT WARPDIAL_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

add_suite(warpdial-engine-tests FOLDERS engine kernels LIBRARIES GTest::gtest_main rapidcheck)
add_suite(warpdial-gpu-tests FOLDERS gpu LIBRARIES GTest::gtest_main)
add_suite(warpdial-program-tests FOLDERS programs LIBRARIES Qt6::Core)
add_suite(warpdial-model-tests FOLDERS models LIBRARIES warpdial_models)
add_suite(warpdial-app-tests FOLDERS app ui LIBRARIES warpdial_window_driver)
target_precompile_headers(warpdial-app-tests PRIVATE <qcustomplot.h>)

# See scripts/soak. CI runs a short one of each.
add_executable(warpdial-soak soak/window.cpp soak/actions.cpp)
target_link_libraries(warpdial-soak PRIVATE warpdial_test_support warpdial_window_driver)
add_dependencies(warpdial-soak warpdial-runtime)
add_executable(warpdial-soak-worker soak/worker.cpp)
target_link_libraries(warpdial-soak-worker PRIVATE warpdial_test_support)
foreach(target warpdial-soak warpdial-soak-worker)
  target_compile_options(${target} PRIVATE ${cold_options})
  link_engine_first(${target})
endforeach()
add_test(NAME Soak.Window COMMAND warpdial-soak 400 1)
add_test(NAME Soak.Worker COMMAND warpdial-soak-worker 400 1)
add_test(NAME Scripts.InstallAndPackage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/install_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME Scripts.LayersAreEnforced COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/layers_test.sh)
add_test(NAME Scripts.LintReadsWhatAChangeAffects COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/affected_test.sh)
set_tests_properties(Soak.Window Soak.Worker Scripts.InstallAndPackage PROPERTIES TIMEOUT 400
  ENVIRONMENT "WARPDIAL_CACHE=${PROJECT_BINARY_DIR}/test-cache;QT_QPA_PLATFORM=offscreen")

add_test(NAME Scripts.ChooseTheNvrtcThatSuitsTheGpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/setup_test.sh)
add_test(NAME Python.Notebook COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/notebook_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(Python.Notebook PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT WARPDIAL_CACHE=${PROJECT_BINARY_DIR}/test-cache)
foreach(way ssh slurm)
  add_test(NAME Remote.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/remote_test.sh ${way} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  set_tests_properties(Remote.${way} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 200 ENVIRONMENT WARPDIAL_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
# These are long or wait much, so they start first and the run does not end on them.
set_tests_properties(Soak.Window Scripts.InstallAndPackage Remote.ssh Remote.slurm PROPERTIES COST 30)

# Only the readers are built for coverage. The rest of the engine is linked as it is. See scripts/fuzz.
file(GLOB readers CONFIGURE_DEPENDS ../engine/base/*.cpp ../engine/source/*.cpp ../engine/ptx/*.cpp
  ../engine/saved/*.cpp ../engine/compile/sass_*.cpp ../engine/code/carried_code.cpp)
foreach(file platform/files platform/system experiment/arguments experiment/buffer experiment/experiment
    experiment/expression experiment/json experiment/ladder experiment/npy experiment/program experiment/run_check
    experiment/tensor_map experiment/tensor_map_argument compile/diagnostics
    fix/barrier_places fix/divergence fix/patch fix/other_kernels fix/rewrite measure/format1_text verify/baseline
    debug/arithmetic debug/code_edits debug/dwarf_file debug/dwarf_reader debug/dwarf_types debug/objects
    debug/stack_promotion debug/static_markers debug/value_text debug/variable_tracking debug/watch_evaluator
    debug/watch_parser)
  list(APPEND readers ../engine/${file}.cpp)
endforeach()
if(WARPDIAL_FUZZ)
  add_executable(warpdial-fuzz fuzz/main.cpp fuzz/targets.cpp ${readers})
  read_templates_late(../engine/base/edited_bytes.cpp)
  read_templates_late(../engine/base/line_diff.cpp)
  set_target_properties(warpdial-fuzz PROPERTIES UNITY_BUILD OFF)
  target_include_directories(warpdial-fuzz PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(warpdial-fuzz PRIVATE warpdial_kernels warpdial_debug cereal fmt::fmt dtl muparser xxhash ICU::uc ICU::i18n)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(warpdial-fuzz PRIVATE -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${sanitizers})
  target_link_options(warpdial-fuzz PRIVATE ${sanitizers})
endif()
