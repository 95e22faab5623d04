import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { argumentError } from "../errors.ts";
import { packageFile } from "../package-file.ts";
import type { Merge } from "./network/merging.ts";
import type { Tower } from "./shape.ts";

export const REPOSITORY = "google/siglip2-base-patch16-224";
export const REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2";
export const RANGES_FILE = packageFile("assets/ranges.json");

/** Raise this with any change to the text tower, or to how pictures and texts are prepared. No stored vector outlives it. */
const JOINT_VERSION = 1;

/** One way to run the picture tower. Vectors of different recipes are never compared with each other. */
export interface Recipe {
  fingerprint: string;
  /** The asset that says how tokens are merged, if they are. */
  merges?: string;
}

function fingerprintOf(...assets: string[]): string {
  const hash = createHash("sha256").update(`${REVISION} ${JOINT_VERSION}`);
  for (const file of [RANGES_FILE, ...assets]) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 12);
}

let recipes: Recipe[] | undefined;

/** Oldest first. A released recipe never changes, since a catalog runs on it until it has been re-embedded. */
export function pictureRecipes(): Recipe[] {
  const merges = packageFile("assets/merges.json");
  recipes ??= [{ fingerprint: fingerprintOf() }, { fingerprint: fingerprintOf(merges), merges }];
  return recipes;
}

/** Names all that decides a picture's vector in a new catalog. */
export function modelFingerprint(): string {
  return (pictureRecipes().at(-1) as Recipe).fingerprint;
}

/** How a recipe merges tokens; by default the newest. */
export function mergesOf(recipe = modelFingerprint()): Merge[] {
  const file = pictureRecipes().find(({ fingerprint }) => fingerprint === recipe)?.merges;
  return file ? JSON.parse(readFileSync(file, "utf8")) : [];
}

/** Names the text tower, and so the space that texts share with the pictures of every recipe. */
export function jointFingerprint(): string {
  return pictureRecipes()[0].fingerprint;
}

export const DEVICES = ["auto", "cpu", "gpu"] as const;
export type Device = (typeof DEVICES)[number];

export interface ModelLocation {
  /** The folder that holds the published files and what Kith builds from them. */
  cache: string;
  /** Where missing files come from: a URL, or a folder with model.safetensors and tokenizer.json. */
  source: string;
  /** Where the picture tower runs. */
  device: Device;
}

export function locateModel(options: { models?: string; modelFolder?: string; device?: Device } = {}): ModelLocation {
  const { KITH_MODELS, KITH_MODEL_FOLDER, KITH_DEVICE, HF_ENDPOINT } = process.env;
  const device = options.device ?? DEVICES.find((name) => name === (KITH_DEVICE?.trim().toLowerCase() || "auto"));
  if (!device) throw argumentError("KITH_DEVICE", "auto, cpu or gpu", KITH_DEVICE);
  const models = options.models || KITH_MODELS || join(envPaths("kith", { suffix: "" }).cache, "models");
  const folder = options.modelFolder || KITH_MODEL_FOLDER;
  const hub = (HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  return {
    cache: resolve(models, `siglip2-${REVISION.slice(0, 8)}`),
    source: folder ? resolve(folder) : `${hub}/${REPOSITORY}/resolve/${REVISION}`,
    device,
  };
}

/** A file in the cache that is built from the published ones, and so belongs to one fingerprint. */
export function builtFile(location: ModelLocation, name: string, fingerprint = jointFingerprint()): string {
  return join(location.cache, `${fingerprint}-${name}`);
}

/** A tower as it is built. A picture tower follows the recipe with this fingerprint, by default the newest. */
export interface Build {
  tower: Tower;
  recipe?: string;
  /** In float32, since GPU providers lack the 8-bit products. */
  forGpu?: boolean;
}

export function graphFile(location: ModelLocation, { tower, recipe = modelFingerprint(), forGpu }: Build): string {
  return builtFile(location, `${tower}${forGpu ? "-gpu" : ""}.onnx`, tower === "picture" ? recipe : undefined);
}
