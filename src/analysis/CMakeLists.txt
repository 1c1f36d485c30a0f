aclprof_module(analysis aclprof_format absl::node_hash_map)
file(GLOB parts CONFIGURE_DEPENDS */*.cc)
target_sources(aclprof_analysis PRIVATE ${parts})
