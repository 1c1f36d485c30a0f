"""vLLM's own scheduler and worker wrapper, around a worker that needs no device.

    vllm_engine.py sync|async|worker

It makes no call to aclprof, and prints what it saw as JSON.
"""

import json
import sys
import time
from collections import deque

import torch
import vllm.platforms
from vllm.platforms.interface import UnspecifiedPlatform

# The wheel is built for CUDA, and finds none.
vllm.platforms.current_platform = UnspecifiedPlatform()
UnspecifiedPlatform.device_type = "cpu"

from vllm import SamplingParams  # noqa: E402
from vllm.config import CacheConfig, ModelConfig, SchedulerConfig, VllmConfig  # noqa: E402
from vllm.plugins import load_general_plugins  # noqa: E402
from vllm.v1.core.sched.async_scheduler import AsyncScheduler  # noqa: E402
from vllm.v1.core.sched.scheduler import Scheduler  # noqa: E402
from vllm.v1.kv_cache_interface import KVCacheConfig  # noqa: E402
from vllm.v1.outputs import ModelRunnerOutput  # noqa: E402
from vllm.v1.request import Request, RequestStatus  # noqa: E402
from vllm.v1.structured_output import StructuredOutputManager  # noqa: E402
from vllm.v1.worker.worker_base import WorkerWrapperBase  # noqa: E402

BLOCK = 16
# The tokens of each prompt, and how many to generate. The longest prompt takes two steps.
REQUESTS = {"short": (5, 4), "long": (100, 6), 'odd "id"\n': (9, 3), "aborted": (7, 50)}


class Worker:
    def __init__(self, **_):
        self.model = torch.nn.Linear(64, 64)
        self.batch = None

    def init_device(self):
        pass

    def execute_model(self, batch):
        self.batch = batch
        self.model(torch.ones(batch.total_num_scheduled_tokens, 64))

    def sample_tokens(self, samples):
        ids = list(self.batch.num_scheduled_tokens)
        fields = {
            "req_ids": ids,
            "sampled_token_ids": [[7] if id in samples else [] for id in ids],
            # Earlier releases want these too.
            "req_id_to_index": {id: index for index, id in enumerate(ids)},
            "logprobs": None,
            "prompt_logprobs_dict": {},
            "pooler_output": [],
        }
        known = ModelRunnerOutput.__dataclass_fields__
        return ModelRunnerOutput(**{name: fields[name] for name in fields if name in known})


def make_config(asynchronous):
    model = ModelConfig(model="distilbert/distilgpt2", dtype="float32", skip_tokenizer_init=True)
    config = VllmConfig(
        model_config=model,
        cache_config=CacheConfig(block_size=BLOCK, enable_prefix_caching=False),
        scheduler_config=SchedulerConfig(
            max_num_batched_tokens=80,
            max_num_seqs=8,
            max_model_len=1024,
            enable_chunked_prefill=True,
            is_encoder_decoder=False,
            async_scheduling=asynchronous,
        ),
    )
    config.cache_config.num_gpu_blocks = 1000
    config.parallel_config.worker_cls = "__main__.Worker"
    return config


def make_scheduler(config, kind):
    cache = KVCacheConfig(1000, [], [])  # As for a model without attention.
    return kind(config, cache, StructuredOutputManager(config), BLOCK)


def serve(scheduler, worker, batches_at_once):
    for id, (prompt, output) in REQUESTS.items():
        parameters = SamplingParams(max_tokens=output, ignore_eos=True)
        arrived = time.time() - 0.25
        scheduler.add_request(Request(id, [1] * prompt, parameters, None, arrival_time=arrived))
    loads, tokens, under_way = [], dict.fromkeys(REQUESTS, 0), deque()
    while scheduler.has_unfinished_requests() or under_way:
        if len(loads) == 4:
            scheduler.finish_requests("aborted", RequestStatus.FINISHED_ABORTED)
        batch = scheduler.schedule()
        if batch.total_num_scheduled_tokens > 0:
            loads.append(batch.total_num_scheduled_tokens)
            requests = [scheduler.requests[id] for id in batch.num_scheduled_tokens]
            past_prompt = (r for r in requests if r.num_computed_tokens >= r.num_prompt_tokens)
            worker.execute_model(batch)
            under_way.append((batch, worker.sample_tokens({r.request_id for r in past_prompt})))
            if len(under_way) < batches_at_once:
                continue
        if under_way:
            for of_client in scheduler.update_from_output(*under_way.popleft()).values():
                for output in of_client.outputs:
                    tokens[output.request_id] += len(output.new_token_ids)
    return {"loads": loads, "tokens": tokens}


def main(mode):
    config = make_config(mode == "async")
    # A worker in a process of its own gets its batches from a scheduler that aclprof cannot see.
    scheduler = make_scheduler(config, Scheduler) if mode == "worker" else None
    load_general_plugins()
    worker = WorkerWrapperBase()
    worker.init_worker([{"vllm_config": config}])
    worker.init_device()
    scheduler = scheduler or make_scheduler(
        config, AsyncScheduler if mode == "async" else Scheduler
    )
    print(json.dumps(serve(scheduler, worker, 2 if mode == "async" else 1)))


if __name__ == "__main__":
    main(sys.argv[1])
