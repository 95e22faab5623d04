import { ArrowLeft } from "lucide-react";
import { Link } from "wouter";
import type { Theme } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { useVerb } from "../api/queries.ts";
import { usePreviews } from "../api/use-previews.ts";
import { Notice, Pending } from "../controls/notice.tsx";
import { Part } from "../controls/part.tsx";
import { Thumbnail } from "../controls/thumbnail.tsx";
import { useAddress, withParameters } from "../controls/use-address.ts";
import { usePaged } from "../controls/use-paged.tsx";
import { FilteredGallery } from "./filtered-gallery.tsx";

const KINDS: Record<Theme["kind"], [string, string]> = {
  cluster: ["Keywords that go together", "Clusters of pictures that you keyworded alike."],
  feature: [
    "Themes in the pictures",
    "Features learned from pictures and words together, so they cover pictures without keywords too.",
  ],
};

const nameOf = ({ keywords }: Theme) => keywords.slice(0, 3).join(", ") || "Unnamed";

export function Themes() {
  const themes = useVerb("themes", { examples: 3 }, { pace: "steady" });
  const wanted = useAddress().get("theme");
  if (!themes.data) return <Pending query={themes} doing="Gathering themes" />;
  if (themes.data.length === 0)
    return <Notice title="No themes yet">They appear once enough pictures have been indexed.</Notice>;
  const theme = themes.data.find(({ id }) => id === wanted);
  if (theme) {
    return (
      <div className="pane">
        <header className="with-back">
          <Link href="/explore/themes" className="icon-button" aria-label="All themes">
            <ArrowLeft />
          </Link>
          <h2>{nameOf(theme)}</h2>
          <p>{counted(theme.pictures, "picture")}</p>
        </header>
        <FilteredGallery filter={{ theme: theme.id }} />
      </div>
    );
  }
  return (
    <div className="scroller">
      {(["cluster", "feature"] as const).map((kind) => (
        <ThemeCards key={kind} kind={kind} themes={themes.data.filter((one) => one.kind === kind)} />
      ))}
    </div>
  );
}

function ThemeCards({ kind, themes }: { kind: Theme["kind"]; themes: Theme[] }) {
  const { shown, more } = usePaged(themes, 30);
  const pictured = usePreviews(shown.flatMap(({ files }) => files));
  const [title, explanation] = KINDS[kind];
  if (themes.length === 0) return null;
  return (
    <Part title={title} about={explanation}>
      <ul className="themes">
        {shown.map((theme) => (
          <li key={theme.id}>
            <Link href={withParameters("/explore/themes", { theme: theme.id })}>
              <span className="mosaic">
                {theme.files.map((file) => (
                  <span key={file} className="small-picture">
                    <Thumbnail picture={pictured(file)} />
                  </span>
                ))}
              </span>
              <strong className="ellipsis">{nameOf(theme)}</strong>
              <small>{counted(theme.pictures, "picture")}</small>
            </Link>
          </li>
        ))}
      </ul>
      {more}
    </Part>
  );
}
