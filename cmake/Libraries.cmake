# Finds the libraries whose own releases bring no CMake file, or not on every system.

# import_library(TARGET HEADER NAMES name... [FOLDERS subfolder...])
function(import_library target header)
  cmake_parse_arguments(library "" "" "NAMES;FOLDERS" ${ARGN})
  find_path(${target}_INCLUDE ${header} PATH_SUFFIXES ${library_FOLDERS} REQUIRED)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${target}_INCLUDE})
  if(library_NAMES)
    find_library(${target}_LIBRARY NAMES ${library_NAMES} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${target}_LIBRARY})
  endif()
endfunction()

import_library(cereal cereal/cereal.hpp)
import_library(dtl dtl/dtl.hpp)
import_library(muparser muParser.h NAMES muparser FOLDERS muParser)
import_library(xxhash xxhash.h)
if(WARPDIAL_APP)
  import_library(qcustomplot qcustomplot.h NAMES QCustomPlotQt6 qcustomplot-qt6 qcustomplot6 qcustomplot)
  import_library(qscintilla Qsci/qsciscintilla.h NAMES qscintilla2_qt6 qscintilla2-qt6
    FOLDERS qt6 qt6/include ${CMAKE_LIBRARY_ARCHITECTURE}/qt6)
endif()
