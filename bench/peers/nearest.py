"""The peers of the vector index, on the vectors of VECTORS.npy. Their indexes are built once, beside that file.

nearest.py build VECTORS.npy NAME
nearest.py truth VECTORS.npy QUERIES.npy         prints each query's ten best rows, in float32
nearest.py search VECTORS.npy NAME RUNS ROUNDS
    For each [QUERIES.npy, setting] in the JSON list, prints the ten best rows and the seconds of each query, asked one
    at a time, in its quickest round.
"""
import json
import os
import sys
import time

import numpy as np

verb, file, *rest = sys.argv[1:]
vectors = np.load(file, mmap_mode="r")
BLOCK = 50_000
FAISS = {"faiss-scan": "PQ192x4fs", "faiss-partitions": "IVF4096,PQ384x4fsr"}


def place(name):
    return f"{file[:-4]}.{name}"


def blocks():
    return (np.array(vectors[start : start + BLOCK]) for start in range(0, len(vectors), BLOCK))


def truth(queries):
    rows, scores = [], []
    for number, block in enumerate(blocks()):
        products = queries @ block.T
        best = np.argpartition(-products, 10, axis=1)[:, :10]
        rows.append(best + number * BLOCK)
        scores.append(np.take_along_axis(products, best, 1))
    return np.take_along_axis(np.hstack(rows), np.argsort(-np.hstack(scores), axis=1)[:, :10], 1).tolist()


def build_faiss(name):
    import faiss

    index = faiss.index_factory(vectors.shape[1], FAISS[name], faiss.METRIC_INNER_PRODUCT)
    sample = 120_000 if name == "faiss-partitions" else 20_000
    index.train(vectors[np.sort(np.random.default_rng(1).permutation(len(vectors))[:sample])])
    for block in blocks():
        index.add(block)
    faiss.write_index(index, f"{place(name)}.part")


def build_lance(name):
    import lancedb
    import pyarrow as pa

    width = vectors.shape[1]
    schema = pa.schema([("vector", pa.list_(pa.float32(), width))])
    batches = (pa.record_batch([pa.FixedSizeListArray.from_arrays(b.ravel(), width)], schema=schema) for b in blocks())
    table = lancedb.connect(f"{place(name)}.part").create_table("pictures", batches, schema=schema, mode="overwrite")
    table.create_index("cosine", index_type="IVF_RQ", num_partitions=256, sample_rate=64, max_iterations=10)


def faiss_searcher(name):
    import faiss

    faiss.omp_set_num_threads(1)
    shortlist, flat = faiss.read_index(place(name)), faiss.IndexFlatIP(vectors.shape[1])
    flat.codes.resize(vectors.nbytes)
    faiss.rev_swig_ptr(flat.codes.data(), vectors.nbytes).view(np.float32)[:] = vectors.ravel()
    flat.ntotal = len(vectors)
    # What the factory's suffix RFlat makes, without a second copy of the vectors on disk.
    index = faiss.IndexRefine(shortlist, flat)

    def search(query, refine, nprobe=None):
        index.k_factor = refine
        if nprobe:
            shortlist.nprobe = nprobe
        return index.search(query[None], 10)[1][0].tolist()

    return search


def lance_searcher(name):
    import lancedb

    table = lancedb.connect(place(name)).open_table("pictures")

    def search(query, refine, nprobe):
        asked = table.search(query).distance_type("cosine").nprobes(nprobe).refine_factor(refine).limit(10)
        ids = asked.select(["_distance"]).with_row_id(True).to_arrow()["_rowid"].to_pylist()
        return [row & 0xFFFFFFFF for row in ids]

    return search


def timed(search, queries, setting, rounds):
    rows, seconds = [None] * len(queries), [np.inf] * len(queries)
    for query in queries[:20]:
        search(query, **setting)
    for _ in range(rounds):
        for at, query in enumerate(queries):
            start = time.perf_counter()
            rows[at] = search(query, **setting)
            seconds[at] = min(seconds[at], time.perf_counter() - start)
    return {"rows": rows, "seconds": seconds}


if verb == "truth":
    print(json.dumps(truth(np.load(rest[0]))))
elif verb == "build":
    if not os.path.exists(place(rest[0])):
        (build_faiss if rest[0] in FAISS else build_lance)(rest[0])
        os.rename(f"{place(rest[0])}.part", place(rest[0]))
    print("null")
else:
    name, runs, rounds = rest
    search = (faiss_searcher if name in FAISS else lance_searcher)(name)
    print(json.dumps([timed(search, np.load(queries), setting, int(rounds)) for queries, setting in json.loads(runs)]))
