import { vectorIndexSuite } from "../../test/vector-index-suite.ts";
import { WIDTH } from "../model/shape.ts";
import { localIndex } from "./local-index.ts";

vectorIndexSuite("the index with a file", (catalog, space) => localIndex(catalog, space, WIDTH, 100), { recall: 0.99 });
