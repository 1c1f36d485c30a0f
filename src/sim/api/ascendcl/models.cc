// Models, eager kernels and captured graphs.
#include <chrono>
#include <new>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "sim/api/ascendcl/call.h"

using namespace aclprof::sim;

struct aclmdlDesc {
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
};

struct aclsimKernel {
  TaskRef task;
};

namespace {

constexpr size_t kNominalMemoryBytes = 4096;

absl::Status BadModel(const char* source, const absl::Status& status) {
  return absl::DataLossError(absl::StrCat(source, ": ", status.message()));
}

absl::StatusOr<aclprof::MappedFile> OpenModel(const char* path) {
  RETURN_IF_ERROR(NotNull(path));
  absl::StatusOr<aclprof::MappedFile> file = aclprof::MappedFile::Open(path);
  if (!file.ok()) return absl::DataLossError(file.status().message());
  return file;
}

absl::Status LoadText(Runtime& runtime, const char* source, std::string_view text, uint32_t* id) {
  RETURN_IF_ERROR(NotNull(id));
  ASSIGN_OR_RETURN(HostDevice * device, runtime.CurrentDevice());
  absl::StatusOr<Program> program = ReadProgram(text, {runtime.settings(), device->id()});
  if (!program.ok()) return BadModel(source, program.status());
  ASSIGN_OR_RETURN(*id, runtime.LoadModel(*device, *std::move(program)));
  return absl::OkStatus();
}

// Only a collective depends on the device, so other kernels can be made before one is open.
Target KernelTarget(Runtime& runtime) {
  const absl::StatusOr<HostDevice*> device = runtime.CurrentDevice();
  return {runtime.settings(), device.ok() ? (*device)->id() : runtime.settings().visible.front()};
}

}  // namespace

aclError aclmdlLoadFromFile(const char* modelPath, uint32_t* modelId) {
  return AclCall(range_type::kLoadModel, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const aclprof::MappedFile file, OpenModel(modelPath));
    return LoadText(runtime, modelPath, file.text(), modelId);
  });
}

aclError aclmdlLoadFromMem(const void* model, size_t modelSize, uint32_t* modelId) {
  return AclCall(range_type::kLoadModel, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(model));
    return LoadText(runtime, "model", {static_cast<const char*>(model), modelSize}, modelId);
  });
}

aclError aclmdlLoadFromFileWithMem(const char* modelPath, uint32_t* modelId, void* /*workPtr*/,
                                   size_t /*workSize*/, void* /*weightPtr*/,
                                   size_t /*weightSize*/) {
  return aclmdlLoadFromFile(modelPath, modelId);
}

aclError aclmdlQuerySize(const char* fileName, size_t* workSize, size_t* weightSize) {
  return AclCall(__func__, [&](Runtime&) {
    RETURN_IF_ERROR(NotNull(workSize, weightSize));
    *workSize = *weightSize = kNominalMemoryBytes;
    return OpenModel(fileName).status();
  });
}

aclError aclmdlUnload(uint32_t modelId) {
  return AclCall(range_type::kUnloadModel,
                 [&](Runtime& runtime) { return runtime.UnloadModel(modelId); });
}

aclError aclmdlExecute(uint32_t modelId, const aclmdlDataset* /*input*/,
                       aclmdlDataset* /*output*/) {
  return AclCall(range_type::kExecute, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const auto model, runtime.FindModel(modelId));
    return model->Execute(nullptr);
  });
}

aclError aclmdlExecuteAsync(uint32_t modelId, const aclmdlDataset* /*input*/,
                            aclmdlDataset* /*output*/, aclrtStream stream) {
  return AclCall(range_type::kExecuteAsync, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const auto model, runtime.FindModel(modelId));
    ASSIGN_OR_RETURN(const auto found, runtime.FindStream(stream));
    return model->Execute(found.get());
  });
}

aclmdlDesc* aclmdlCreateDesc() { return new (std::nothrow) aclmdlDesc; }

aclError aclmdlDestroyDesc(aclmdlDesc* modelDesc) { return Destroy(__func__, modelDesc); }

aclError aclmdlGetDesc(aclmdlDesc* modelDesc, uint32_t modelId) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(modelDesc));
    *modelDesc = {};
    const auto model = runtime.FindModel(modelId);
    // A program can also declare an id to be loaded, with no model behind it.
    if (!model.ok()) return switchboard::IsModelLoaded(modelId) ? absl::OkStatus() : model.status();
    *modelDesc = {(*model)->program().input_bytes, (*model)->program().output_bytes};
    return absl::OkStatus();
  });
}

size_t aclmdlGetNumInputs(aclmdlDesc* modelDesc) {
  return modelDesc != nullptr ? modelDesc->inputs.size() : 0;
}

size_t aclmdlGetNumOutputs(aclmdlDesc* modelDesc) {
  return modelDesc != nullptr ? modelDesc->outputs.size() : 0;
}

size_t aclmdlGetInputSizeByIndex(aclmdlDesc* modelDesc, size_t index) {
  return index < aclmdlGetNumInputs(modelDesc) ? modelDesc->inputs[index] : 0;
}

size_t aclmdlGetOutputSizeByIndex(aclmdlDesc* modelDesc, size_t index) {
  return index < aclmdlGetNumOutputs(modelDesc) ? modelDesc->outputs[index] : 0;
}

aclError aclsimCreateKernel(const aclsimKernelDesc* desc, aclsimKernel** kernel) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(desc, kernel));
    if (desc->size < sizeof *desc) return absl::InvalidArgumentError("its size is not set");
    RETURN_IF_ERROR(NotNull(desc->name, desc->type));
    const auto kind = static_cast<aclprof::reporter::NodeKind>(desc->core);
    ASSIGN_OR_RETURN(TaskRef task, MakeKernel(desc->name, desc->type, kind, desc->blocks,
                                              desc->durationNs, KernelTarget(runtime)));
    *kernel = new aclsimKernel{std::move(task)};
    return absl::OkStatus();
  });
}

aclError aclsimCreateKernelFromText(const char* task, aclsimKernel** kernel) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(task, kernel));
    ASSIGN_OR_RETURN(TaskRef compiled, ReadTask(task, KernelTarget(runtime)));
    *kernel = new aclsimKernel{std::move(compiled)};
    return absl::OkStatus();
  });
}

aclError aclsimDestroyKernel(aclsimKernel* kernel) { return Destroy(__func__, kernel); }

aclError aclsimLaunchKernel(const aclsimKernel* kernel, aclrtStream stream) {
  const Collective* plan = kernel != nullptr ? kernel->task->collective.get() : nullptr;
  const RangeType& type =
      plan != nullptr ? range_type::kCollectives[plan->command] : range_type::kLaunchKernel;
  return AclCall(type, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(kernel));
    ASSIGN_OR_RETURN(const auto found, runtime.FindStream(stream));
    if (kernel->task->compile != 0) {
      const ScopedRange compiling(runtime.reporter(), range_type::kCompile);
      std::this_thread::sleep_for(std::chrono::nanoseconds(kernel->task->compile));
    }
    return found->Launch(kernel->task);
  });
}

aclError aclsimBeginCapture(aclrtStream stream) {
  return AclCall(__func__, [&](Runtime& runtime) { return runtime.BeginCapture(stream); });
}

aclError aclsimEndCapture(aclrtStream stream, uint32_t* modelId) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(modelId));
    ASSIGN_OR_RETURN(*modelId, runtime.EndCapture(stream));
    return absl::OkStatus();
  });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status,
                                aclmdlRI* modelRI) {
  return AclCall(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(NotNull(status));
    ASSIGN_OR_RETURN(const auto found, runtime.FindStream(stream));
    *status = Stream::Batch(*found).capturing() ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE
                                                : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (modelRI != nullptr) *modelRI = nullptr;
    return absl::OkStatus();
  });
}

aclError aclsimSetCoreFrequency(uint32_t mhz) {
  return AclCall(__func__, [&](Runtime& runtime) {
    if (mhz == 0 || mhz > 10'000) return absl::InvalidArgumentError("not from 1 to 10000 MHz");
    ASSIGN_OR_RETURN(const HostDevice* current, runtime.CurrentDevice());
    current->engine().With(current->id(),
                           [&](Device& device) { device.recorder.SetMhz(mhz, device.Now()); });
    return absl::OkStatus();
  });
}
