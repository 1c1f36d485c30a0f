foreach(file page.html style.css common.js plot.js timeline.js table.js steps.js requests.js flame.js
        roofline.js main.js)
  cmake_path(GET file STEM name)
  file(READ page/${file} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
configure_file(page_files.h.in generated/report/page_files.h @ONLY)

aclprof_module(report NEUTRAL aclprof_export absl::btree absl::node_hash_map
               FOLDERS advice advice/rules diff requests roofline steps)
target_include_directories(aclprof_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
