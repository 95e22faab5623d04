import { type ReactNode, useMemo } from "react";
import { Link } from "wouter";
import { counted, numeral } from "../../numbers.ts";
import type { Pictured } from "../api/client.ts";
import { useVerb } from "../api/queries.ts";
import { Notice, Pending } from "../controls/notice.tsx";
import { changeAddress } from "../controls/use-address.ts";
import { Gallery } from "../grid/gallery.tsx";
import { useGrowingLimit } from "../grid/use-growing-limit.ts";
import { FirstFolder } from "../health/first-folder.tsx";
import { announce } from "../shell/announce.ts";
import { countFilters, isSearch, type Query } from "./query.ts";

function useResults(query: Query, limit: number) {
  const { text, like, unlike, byDate, filters } = query;
  const searching = isSearch(query);
  // In order of date, pictures that merely come close would be mixed in with the matches.
  const order = byDate ? ({ sort: "date", matches: true } as const) : {};
  const found = useVerb(
    "search",
    { text: text.trim() || undefined, like, unlike, ...order, ...filters, limit },
    { enabled: searching, keep: true },
  );
  const listed = useVerb("browse", { ...filters, sort: "date", limit }, { enabled: !searching, keep: true });
  const answer = searching ? found : listed;
  // The pictures that were on screen stay until the first search has answered.
  const items = answer.error ? answer.data : (answer.data ?? listed.data);
  const end = searching && found.data ? found.data.findLastIndex(({ match }) => match) + 1 : undefined;
  return { answer, items, end };
}

export function Results({ query, terms }: { query: Query; terms: ReactNode }) {
  // Marking a picture bad keeps the place in the list, where the next bad one is likely to be.
  const topic = JSON.stringify({ ...query, unlike: [] });
  const { limit, grow } = useGrowingLimit(topic);
  const { answer, items, end } = useResults(query, limit);
  const total = useVerb("status", undefined).data?.pictures;
  const length = items?.length ?? 0;
  const headings = useMemo(() => {
    const line = end === 0 ? "Nothing matches. These come closest." : "End of the matches. These come closest.";
    return new Map(
      end !== undefined && end < length
        ? [
            [
              end,
              <p key="end" className="rule">
                {line}
              </p>,
            ],
          ]
        : [],
    );
  }, [end, length]);

  function mark({ file }: Pictured, name: "like" | "unlike") {
    if (name === "unlike" && !isSearch(query)) announce("Type some words or mark a good picture first");
    else changeAddress({ [name]: [...new Set([...query[name], file])] });
  }

  function summary(): string {
    const isPlain = end === undefined && countFilters(query) === 0;
    if (isPlain) return counted(total ?? length, "picture");
    const shown = end ?? length;
    if (shown >= limit) return `${numeral(shown)}+ ${end ? "matches" : "pictures"}`;
    return end === undefined ? counted(shown, "picture") : counted(shown, "match", "matches");
  }

  if (total === 0) return <FirstFolder />;
  return (
    <>
      <div className="results-line">
        {terms}
        <p role="status" aria-busy={answer.isFetching}>
          {(answer.isPlaceholderData || answer.isLoading) && <span className="spinner late" />}
          {items && summary()}
        </p>
        {isSearch(query) && (
          <select
            className="quiet"
            aria-label="Order"
            value={query.byDate ? "date" : ""}
            onChange={({ target }) => changeAddress({ sort: target.value })}
          >
            <option value="">Best first</option>
            <option value="date">By date</option>
          </select>
        )}
      </div>
      {!items ? (
        <Pending query={answer} doing="Looking" />
      ) : length === 0 ? (
        <Notice
          title="No pictures"
          action={
            <Link href="/" className="button">
              Show all pictures
            </Link>
          }
        >
          Take off a filter, or try other words.
        </Notice>
      ) : (
        <Gallery
          label="Results"
          items={items}
          topic={topic}
          headings={headings}
          matches={end || undefined}
          onMark={mark}
          onNearEnd={() => grow(length)}
        />
      )}
    </>
  );
}
