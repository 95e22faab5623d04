import { SaxesParser, type SaxesTagNS } from "saxes";

/** The parser looks for each name's namespace in all the elements around it, so depth multiplies its time. */
const DEEPEST = 400;

export function checkDepth(depth: number): void {
  if (depth > DEEPEST) throw new SyntaxError(`its XML is nested over ${DEEPEST} levels deep`);
}

interface Listeners {
  open(tag: SaxesTagNS): void;
  close(tag: SaxesTagNS): void;
  text(piece: string): void;
}

/** A parser that knows namespaces, and throws on XML that isn't well-formed. */
export function xmlParser({ open, close, text }: Listeners): SaxesParser<{ xmlns: true }> {
  const parser = new SaxesParser({ xmlns: true });
  let depth = 0;
  parser.on("text", text);
  parser.on("cdata", text);
  parser.on("opentag", (tag) => {
    checkDepth(++depth);
    open(tag);
  });
  parser.on("closetag", (tag) => {
    depth--;
    close(tag);
  });
  return parser;
}
