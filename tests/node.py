"""A worker node, started as `ray.cluster_utils` starts one: `ray start --address` cannot stay on loopback."""

import os
import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

address, cpus, gpus = sys.argv[1:]
ports = {"min_worker_port": 0, "max_worker_port": 0, "dashboard_agent_listen_port": 0}
resources = {"num_cpus": int(cpus), "num_gpus": int(gpus), "object_store_memory": 2**27, "temp_dir": os.getcwd()}
node = Node(RayParams(gcs_address=address, node_ip_address="127.0.0.1", **ports, **resources), spawn_reaper=False)
print("Ray runtime started")
signal.pause()
