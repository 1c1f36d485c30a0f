aclprof_module(analysis NEUTRAL aclprof_records absl::node_hash_map FOLDERS expected steps)
