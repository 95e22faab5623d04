import type { Reasons, Suggestion } from "../../index.ts";
import { counted } from "../../numbers.ts";
import type { Served } from "../api/client.ts";
import { PictureRow } from "../picture/picture-row.tsx";

function sentence({ neighbours, textMatch = 0, inCaption }: Reasons): string {
  const reasons = [
    neighbours > 0 && `You gave it to ${counted(neighbours, "similar picture")}.`,
    inCaption && "It is in the caption.",
    textMatch >= 0.1 && "The word itself fits what the picture shows.",
  ];
  return reasons.filter(Boolean).join(" ") || "No similar picture has it, so this is a guess from the word's meaning.";
}

export function Why({ suggestion: { keyword, why } }: { suggestion: Served<Suggestion> }) {
  if (!why) return null;
  return (
    <section className="why" aria-label="Why">
      <p>
        <strong>Why {keyword}?</strong> {sentence(why)}
      </p>
      <PictureRow pictures={why.pictures} />
    </section>
  );
}
