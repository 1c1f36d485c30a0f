/* The part of the examples that any AscendCL inference program has: load a model, and run it. */
#ifndef EXAMPLES_INFERENCE_H_
#define EXAMPLES_INFERENCE_H_

#include <acl/acl.h>
#include <acl/acl_prof_ext.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(aclError result, const char* call) {
  if (result == ACL_SUCCESS) return;
  const char* from_acl = aclGetRecentErrMsg();
  fprintf(stderr, "%s gave %d: %s\n", call, result,
          from_acl != NULL && *from_acl != '\0' ? from_acl : aclprofxGetLastError());
  exit(1);
}
#define CHECK(call) check(call, #call)

typedef struct {
  uint32_t id;
  aclmdlDataset* inputs;
  aclmdlDataset* outputs;
} Model;

static inline aclmdlDataset* make_dataset(aclmdlDesc* description, size_t count,
                                          size_t (*size_of)(aclmdlDesc*, size_t)) {
  aclmdlDataset* dataset = aclmdlCreateDataset();
  for (size_t i = 0; i < count; ++i) {
    void* memory = NULL;
    CHECK(aclrtMalloc(&memory, size_of(description, i), ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclmdlAddDatasetBuffer(dataset, aclCreateDataBuffer(memory, size_of(description, i))));
  }
  return dataset;
}

static inline void free_dataset(aclmdlDataset* dataset) {
  for (size_t i = 0; i < aclmdlGetDatasetNumBuffers(dataset); ++i) {
    aclDataBuffer* buffer = aclmdlGetDatasetBuffer(dataset, i);
    CHECK(aclrtFree(aclGetDataBufferAddr(buffer)));
    CHECK(aclDestroyDataBuffer(buffer));
  }
  CHECK(aclmdlDestroyDataset(dataset));
}

static inline Model open_model(const char* path) {
  Model model;
  CHECK(aclInit(NULL));
  CHECK(aclrtSetDevice(0));
  CHECK(aclmdlLoadFromFile(path, &model.id));
  aclmdlDesc* description = aclmdlCreateDesc();
  CHECK(aclmdlGetDesc(description, model.id));
  model.inputs =
      make_dataset(description, aclmdlGetNumInputs(description), aclmdlGetInputSizeByIndex);
  model.outputs =
      make_dataset(description, aclmdlGetNumOutputs(description), aclmdlGetOutputSizeByIndex);
  CHECK(aclmdlDestroyDesc(description));
  return model;
}

static inline void close_model(Model model) {
  free_dataset(model.inputs);
  free_dataset(model.outputs);
  CHECK(aclmdlUnload(model.id));
  CHECK(aclrtResetDevice(0));
  CHECK(aclFinalize());
}

#endif /* EXAMPLES_INFERENCE_H_ */
