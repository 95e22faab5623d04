"""The float32 text tower in ONNX Runtime, with the native tokenizer and a memory-mapped token table.

text_tower.py MODEL CACHE embed TEXTS.json OUT.npy   writes each text's vector
text_tower.py MODEL CACHE search TEXT VECTORS.npy    prints the rows of the best 20
text_tower.py MODEL CACHE time TEXTS.json            prints the seconds that each text takes
"""
import json
import sys
import time

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

model, cache, verb, given, *rest = sys.argv[1:]
TABLE_OFFSET = 196_616
tokenizer = Tokenizer.from_file(f"{cache}/tokenizer")
tokenizer.enable_truncation(64)
table = np.memmap(f"{cache}/text", np.float32, "r", TABLE_OFFSET, (256_000, 768))
session = onnxruntime.InferenceSession(model)


def embed(text):
    vector = session.run(None, {"input": table[tokenizer.encode(text.lower()).ids][None]})[0][0]
    return vector / np.linalg.norm(vector)


if verb == "embed":
    with open(given, encoding="utf-8") as texts:
        np.save(rest[0], np.stack([embed(text) for text in json.load(texts)]))
    print("null")
elif verb == "time":
    seconds = []
    with open(given, encoding="utf-8") as texts:
        for text in json.load(texts):
            start = time.perf_counter()
            embed(text)
            seconds.append(time.perf_counter() - start)
    print(json.dumps(seconds))
else:
    print(np.argsort(-(np.load(rest[0]) @ embed(given)))[:20].tolist())
