"""A runtime fed by Pillow with draft() on its own threads: embed_pictures.py onnxruntime|openvino MODEL OUT.npy FILES.json

ONNX Runtime runs one picture a core in float32, which is its fastest setting. OpenVINO runs in throughput mode at its
default precision, and keeps its compiled model beside MODEL. Prints the seconds from loading the model to the last vector.
"""
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

runtime, model, out, listing = sys.argv[1:]
files = json.loads(Path(listing).read_text())
cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def decode(file):
    with Image.open(file) as image:
        image.draft("RGB", (224, 224))
        return np.array(image.convert("RGB").resize((224, 224), Image.BILINEAR))[None]


def with_onnxruntime(library, pixels):
    options = library.SessionOptions()
    options.intra_op_num_threads = 1
    session = library.InferenceSession(model, options)
    with ThreadPoolExecutor(cores) as runners:
        return list(runners.map(lambda one: session.run(None, {"input": one})[0], pixels))


def with_openvino(library, pixels):
    core, compiled = library.Core(), Path(f"{model}.{library.__version__.split('-')[0]}.xml")
    if not compiled.exists():
        network = core.read_model(model)
        network.reshape([1, 224, 224, 3])
        library.save_model(network, compiled, compress_to_fp16=False)
    settings = {"PERFORMANCE_HINT": "THROUGHPUT", "CACHE_DIR": f"{model}.compiled"}
    requests, vectors = library.AsyncInferQueue(core.compile_model(compiled, "CPU", settings)), [None] * len(files)
    requests.set_callback(lambda request, at: vectors.__setitem__(at, request.get_output_tensor().data.copy()))
    for at, one in enumerate(pixels):
        requests.start_async(one, at)
    requests.wait_all()
    return vectors


library = __import__(runtime)
start = time.perf_counter()
with ThreadPoolExecutor(cores) as decoders:
    run = {"onnxruntime": with_onnxruntime, "openvino": with_openvino}[runtime]
    vectors = np.vstack(run(library, decoders.map(decode, files)))
np.save(out, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
print(time.perf_counter() - start)
