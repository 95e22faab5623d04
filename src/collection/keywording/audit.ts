import { z } from "zod";
import { keywordCounts } from "../../catalog/counts.ts";
import { readDismissals, unlistedKeywords } from "../../catalog/findings.ts";
import type { NamedKeyword } from "../../catalog/keywords.ts";
import { fileToShow } from "../../catalog/pictures.ts";
import { countKeyworded, teachingPictures } from "../../catalog/teaching.ts";
import { KithError } from "../../errors.ts";
import { absolute } from "../../files/address.ts";
import { findFaults } from "../../keywords/faults.ts";
import { shippedPrior } from "../../keywords/prior.ts";
import { profileOf } from "../../keywords/profile.ts";
import { shortlist } from "../../keywords/shortlist.ts";
import { similarWords, type WordPair } from "../../keywords/similar-words.ts";
import { findSuspects } from "../../keywords/suspects.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import { runJob } from "../job.ts";
import { namedFiles } from "../named-files.ts";
import { checked, jobOptions, pathOption } from "../options.ts";
import { adoptedSpace } from "../spaces.ts";
import { knowledgeOf, LEARNING_SAMPLE, learnKeywords } from "./knowledge.ts";
import { type Reasons, reasonsFor, rounded } from "./reasons.ts";
import { standingOf } from "./standing.ts";
import { namedWord } from "./words.ts";

const KINDS = ["missing", "wrong", "spelling", "synonym", "unlisted"] as const;

export const auditOptions = z.strictObject({
  /** Pictures or folders in the catalog. By default all pictures, and the vocabulary too. */
  paths: z.array(pathOption).min(1).optional(),
  /** Only these kinds of finding. */
  kind: z
    .array(z.enum(KINDS))
    .min(1)
    .default([...KINDS]),
  limit: z.int().min(1).default(200),
  minConfidence: z.number().min(0).max(1).default(0.5),
  ...jobOptions,
});

export type AuditOptions = z.input<typeof auditOptions>;

/** A keyword that a picture probably lacks, or has by mistake. */
export interface PictureFinding extends NamedKeyword {
  kind: "missing" | "wrong";
  file: string;
  confidence: number;
  why: Reasons;
}

/** A keyword that is probably the same as a commoner one. */
export interface VocabularyFinding extends NamedKeyword {
  kind: WordPair["kind"];
  pictures: number;
  other: NamedKeyword & { pictures: number };
  confidence: number;
}

/** A keyword in use that a closed vocabulary lacks. */
type UnlistedFinding = ReturnType<typeof unlistedKeywords>[number] & { kind: "unlisted"; confidence: 1 };

export type Finding = PictureFinding | VocabularyFinding | UnlistedFinding;

type Options = Omit<z.output<typeof auditOptions>, keyof typeof jobOptions>;

const BATCH = 128;
/** Of a large collection, only this many pictures are judged in full for each kind of fault. */
const SUSPECTS = { least: 5_000, perFinding: 25 };
/** Large means this many times as many. */
const SCREENED_FROM = 4;

export function audit(context: Context, given?: AuditOptions): Promise<Finding[]> {
  const { onProgress, signal, paths, ...options } = checked(auditOptions, given);
  const named = paths?.map((path) => absolute(path));
  return runJob<typeof job>(context, "keywording/audit", { ...options, paths: named }, { onProgress, signal });
}

export async function job(context: Context, options: Options, onProgress: OnProgress): Promise<Finding[]> {
  const { catalog } = context;
  const { paths, kind: kinds, limit, minConfidence } = options;
  const files = new Map(Array.from(paths ? namedFiles(catalog, paths) : [], ({ picture, path }) => [picture, path]));
  if (countKeyworded(catalog, 1) === 0) {
    throw new KithError("too-little", "No picture has a keyword to check", "index a folder or a table with keywords");
  }
  await learnKeywords(context, { force: false }, onProgress);
  const { archive, vocabulary, lesson: stored } = await knowledgeOf(context, adoptedSpace(context), onProgress);
  // A picture is taken out of the profile while it is judged, so the profile must hold its keywords of today.
  const sample = archive.sample(LEARNING_SAMPLE);
  const tallied = new Set(sample.map(({ id }) => id));
  const lesson = { ...stored, profile: profileOf(sample, vocabulary, shippedPrior().centre) };

  const dismissed = readDismissals(catalog);
  const unlisted = !paths && kinds.includes("unlisted") ? unlistedKeywords(catalog) : [];
  let findings: Finding[] = unlisted.map((keyword) => ({ kind: "unlisted", ...keyword, confidence: 1 }));
  const keepBest = () => {
    findings = findings.sort((a, b) => b.confidence - a.confidence).slice(0, limit);
  };
  if (!paths && kinds.some((kind) => kind === "spelling" || kind === "synonym")) {
    onProgress({ stage: "Comparing keywords", done: 0 });
    const uses = keywordCounts(catalog);
    const counted = (id: number) => ({ ...namedWord(vocabulary, id), pictures: uses.get(id) as number });
    for (const { kind, keywords, confidence } of similarWords(vocabulary, lesson.profile, uses)) {
      if (!kinds.includes(kind) || confidence < minConfidence || dismissed.inVocabulary(...keywords)) continue;
      findings.push({ kind, ...counted(keywords[0]), other: counted(keywords[1]), confidence: rounded(confidence) });
    }
  }

  const pictureKinds = kinds.filter((kind) => kind === "missing" || kind === "wrong");
  let pictures = pictureKinds.length === 0 ? [] : paths ? [...files.keys()] : teachingPictures(catalog);
  const suspects = Math.max(SUSPECTS.least, SUSPECTS.perFinding * limit);
  if (pictures.length > SCREENED_FROM * suspects) {
    const total = pictures.length;
    pictures = await findSuspects(archive, vocabulary, lesson.profile, {
      teachers: paths ? teachingPictures(catalog) : pictures,
      pictures,
      count: { missing: kinds.includes("missing") ? suspects : 0, wrong: kinds.includes("wrong") ? suspects : 0 },
      onStep: (done) => onProgress({ stage: "Looking for faults", done, total, unit: "pictures" }),
    });
  }
  for (let done = 0; done < pictures.length; done += BATCH) {
    onProgress({ stage: "Checking keywords", done, total: pictures.length, unit: "pictures" });
    const batch = archive.examples(pictures.slice(done, done + BATCH));
    const faults = await findFaults(archive, vocabulary, lesson, batch, ({ id }) => tallied.has(id));
    const floor = Math.max(minConfidence, findings[limit - 1]?.confidence ?? 0);
    for (const [at, { id }] of batch.entries()) {
      const found = {
        missing: shortlist(faults[at].missing, vocabulary, { limit, minConfidence: floor, ...standingOf(catalog, id) }),
        wrong: faults[at].wrong.filter(({ confidence }) => confidence >= floor),
      };
      for (const kind of new Set(pictureKinds)) {
        for (const candidate of found[kind].filter(({ keyword }) => !dismissed.onPicture(id, keyword))) {
          const file = files.get(id) ?? (fileToShow(catalog, id)?.path as string);
          const [keyword, confidence] = [namedWord(vocabulary, candidate.keyword), rounded(candidate.confidence)];
          findings.push({ kind, file, ...keyword, confidence, why: reasonsFor(catalog, candidate) });
        }
      }
    }
    keepBest();
  }
  keepBest();
  return findings;
}
