import { vectorIndexSuite } from "../../test/vector-index-suite.ts";
import { WIDTH } from "../model/shape.ts";
import { ExactIndex } from "./exact-index.ts";

vectorIndexSuite("the exact index", (catalog, space) => new ExactIndex(catalog, space, WIDTH));
