# It takes the place of malloc, as the sanitizers do.
if(NOT ACLPROF_SANITIZE)
  aclprof_test(faults_test aclprof aclsim aclprof_join aclprof_capture aclprof_control_socket
               ${CMAKE_DL_LIBS} PROPERTIES TIMEOUT 900 PROCESSORS 2)
  target_link_options(faults_test PRIVATE LINKER:--export-dynamic)
endif()
