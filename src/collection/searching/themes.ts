import { z } from "zod";
import { themeSizes } from "../../catalog/codes.ts";
import { keywordPath } from "../../catalog/keywords.ts";
import { fileToShow } from "../../catalog/pictures.ts";
import { builtInConcepts } from "../../model/concepts.ts";
import { hasFeature } from "../../retrieval/codes.ts";
import { clusterOf, tellingTerms, termCounts, typicalMembers } from "../../retrieval/themes.ts";
import { profilesOf } from "../../retrieval/topics.ts";
import { rowOf } from "../../vectors/matrix.ts";
import { topPositions } from "../../vectors/top.ts";
import type { Context } from "../context.ts";
import { checked } from "../options.ts";
import { codedPictures, readVectors, storedModel } from "./model.ts";
import { givenKeywords, sampleOf } from "./sample.ts";
import { type ThemeKind, themeId } from "./theme-ids.ts";

export const themesOptions = z.strictObject({
  /** Only iIBP features, which are learned from pictures and text, or only clusters of keywords. */
  kind: z.enum(["feature", "cluster"]).optional(),
  /** How many example pictures each theme gets. */
  examples: z.int().min(0).default(4),
});

export type ThemesOptions = z.input<typeof themesOptions>;

export interface Theme {
  /** For the `theme` filter of a search. It holds until the model is fitted again. */
  id: string;
  kind: ThemeKind;
  /** The most telling first: the collection's own, or built-in ones where its pictures have none. */
  keywords: string[];
  pictures: number;
  /** Examples, the most typical first. */
  files: string[];
}

const NAME_LENGTH = 3;
/** A picture without keywords is described by this many built-in ones. */
const GUESSES = 2;

/** Lists the themes, largest first. They are named now, from a sample, so names follow every change of keywords. */
export async function themes(context: Context, options?: ThemesOptions): Promise<Theme[]> {
  const { kind, examples } = checked(themesOptions, options);
  const { catalog } = context;
  const model = storedModel(context);
  if (!model) return [];
  const { pictures: coded, codes } = codedPictures(context, model, sampleOf(context).pictures);
  const pictures = [...coded];
  const sizes = themeSizes(catalog, model.fit);

  const vectors = readVectors(context, pictures, context.original);
  const concepts = builtInConcepts();
  const keywords = givenKeywords(context, pictures);
  const names = new Map([...termCounts(keywords).keys()].map((id) => [id, keywordPath(catalog, id).at(-1) ?? ""]));
  const own = keywords.map((ids) => ids.map((id) => names.get(id) ?? ""));
  const guessed = profilesOf(vectors, concepts).profiles.map((profile) =>
    topPositions(profile, GUESSES).map((at) => concepts.names[at]),
  );
  const [ownCounts, guessedCounts] = [termCounts(own), termCounts(guessed)];
  const keyworded = own.filter((terms) => terms.length > 0).length;

  const describe = (kind: ThemeKind, number: number, size: number, has: (at: number) => boolean): Theme[] => {
    const members = pictures.map((_, at) => at).filter(has);
    if (members.length === 0) return [];
    const labelled = members.map((at) => own[at]).filter((terms) => terms.length > 0);
    // A few keyworded pictures in a large theme say little about the rest.
    const name =
      labelled.length >= members.length / 4
        ? tellingTerms(labelled, ownCounts, keyworded, NAME_LENGTH)
        : tellingTerms(
            members.map((at) => guessed[at]),
            guessedCounts,
            pictures.length,
            NAME_LENGTH,
          );
    const typical = typicalMembers(
      members.map((at) => rowOf(vectors, at)),
      model.topics.mean,
      examples,
    );
    const files = typical.flatMap((at) => fileToShow(catalog, pictures[members[at]])?.path ?? []);
    return [{ id: themeId(kind, number), kind, keywords: name, pictures: size, files }];
  };

  const clusters = keywords.map((ids) => clusterOf(ids, model.tagVotes));
  const all = [
    ...Array.from(sizes.features.subarray(0, codes.features), (size, number) =>
      describe("feature", number, size, (at) => hasFeature(codes, at, number)),
    ),
    ...Array.from(sizes.clusters, (size = 0, cluster) =>
      describe("cluster", cluster, size, (at) => clusters[at] === cluster),
    ),
  ].flat();
  return all.filter((theme) => !kind || theme.kind === kind).sort((a, b) => b.pictures - a.pictures);
}
