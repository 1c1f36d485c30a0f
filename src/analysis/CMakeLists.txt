aclprof_module(analysis aclprof_format absl::node_hash_map)
