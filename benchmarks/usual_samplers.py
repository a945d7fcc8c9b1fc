"""Times Little Ball of Fur, in an environment of its own: usual_samplers.py EDGES.txt ACCOUNTS

It prints, for each sampler, the seconds on its faster back end.
"""

import json
import sys
import time

import littleballoffur as fur
import networkit
import networkx

SAMPLERS = {
    "BFS": fur.BreadthFirstSearchSampler,
    "SBS": fur.SnowBallSampler,
    "FF": fur.ForestFireSampler,
    "DFS": fur.DepthFirstSearchSampler,
    "RW": fur.RandomWalkSampler,
    "MHRW": fur.MetropolisHastingsRandomWalkSampler,
    "non_backtracking": fur.NonBackTrackingRandomWalkSampler,
    "spikyball": fur.SpikyBallSampler,
}

graph = networkx.read_edgelist(sys.argv[1], nodetype=int)
back_ends = (graph, networkit.readGraph(sys.argv[1], networkit.Format.EdgeListSpaceZero))
seconds: dict[str, float] = {}
for name, sampler in SAMPLERS.items():
    for back_end in back_ends:
        start = time.perf_counter()
        try:
            sampler(number_of_nodes=int(sys.argv[2])).sample(back_end)
        except Exception as error:  # some of its samplers run on one back end only
            print(name, type(back_end), repr(error), file=sys.stderr)
            continue
        seconds[name] = min(seconds.get(name, float("inf")), time.perf_counter() - start)
print(json.dumps(seconds))
