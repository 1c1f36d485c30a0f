"""A server on the simulator: server.py STEP_MS. It obeys the lines of its input.

"slow" makes each kernel 2.5 times slower, "stall" puts one sleep into a step, and the end ends it.
"""

import queue
import sys
import threading
import time

import aclprof
from aclprof import sim

NAME = 'mat"mul\\'

orders = queue.Queue()


def listen():
    for line in sys.stdin:
        orders.put(line.strip())
    orders.put("end")


def main(step_ms):
    sim.set_device(0)
    kernel = sim.Kernel(NAME, 1000 * step_ms)
    threading.Thread(target=listen).start()
    for number in range(10**9):
        order = None if orders.empty() else orders.get()
        if order == "end":
            return
        if order == "slow":
            kernel = sim.Kernel(NAME, 2500 * step_ms)
        request = aclprof.Request(str(number))
        for _ in range(2):
            with aclprof.step():
                aclprof.serves(request, 1)
                if order == "stall":
                    order = time.sleep(0.3)
                kernel.launch()
                sim.synchronize()
                request.tokens(1)
        request.end()
        if number == 20:
            print("warm", flush=True)


main(float(sys.argv[1]))
