import type { NamedKeyword } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { baseName, keywordPath } from "../wording.ts";
import type { Call } from "./outbox.ts";
import { decide } from "./steps.ts";

/** A keyword that Kith named, or else text as a person typed it. */
export type Chosen = NamedKeyword | string;

export const chosenName = (keyword: Chosen) => (typeof keyword === "string" ? keyword : keyword.keyword);

export const givenKeyword = (keyword: Chosen) => (typeof keyword === "string" ? keyword : keywordPath(keyword));

export const whichPictures = (files: string[]) =>
  files.length === 1 ? baseName(files[0]) : counted(files.length, "picture");

/** No call where there is nothing to decide. */
export function verdictCalls(verb: "accept" | "reject", paths: string[], keywords: Chosen[]): Call[] {
  const keyword = keywords.map(givenKeyword);
  return paths.length > 0 && keyword.length > 0 ? [{ verb, options: { paths, keyword } }] : [];
}

export function giveVerdict(verb: "accept" | "reject", files: string[], keyword: Chosen): void {
  if (files.length === 0) return;
  const name = chosenName(keyword);
  const label = verb === "accept" ? `Added ${name} to` : `Rejected ${name} for`;
  decide(`${label} ${whichPictures(files)}`, verdictCalls(verb, files, [keyword]));
}
