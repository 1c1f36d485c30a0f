#pragma once

#include "sim/model/model.pb.h"
#include "sim/model/program.h"

namespace aclprof::sim {

// How messages name a task: `task 3 ("conv1")`, counting from 1.
std::string TaskLabel(const pb::Model& model, int index);

absl::StatusOr<Nanos> ToNanos(double microseconds, const char* field);
absl::StatusOr<uint64_t> TensorBytes(const pb::Tensor& tensor);

// `fusion` is the bracket around the task, if any. Errors do not name the task; the caller does.
absl::StatusOr<Task> CompileTask(const pb::Task& source, const pb::Fusion* fusion,
                                 const Target& target);

// Expands a collective into what the target's rank does.
absl::StatusOr<Task> CompileCollective(const std::string& name, const pb::Collective& source,
                                       const Target& target);

// Follows the model's labels, activations and events through one execution.
absl::StatusOr<std::vector<Step>> Unroll(const pb::Model& model, const Program& program);

// Fills in a model, and the steps that reproduce the table's gaps and overlaps.
absl::Status ReadReplay(std::string_view csv, const Target& target, pb::Model* model,
                        std::vector<Step>* steps);

}  // namespace aclprof::sim
