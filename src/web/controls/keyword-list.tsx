import { ChevronDown, ChevronRight } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { numeral } from "../../numbers.ts";
import { usePaged } from "./use-paged.tsx";

export interface Branch {
  key: string;
  name: ReactNode;
  count: number;
  depth?: number;
  /** Absent on a leaf. */
  expanded?: boolean;
}

interface Props {
  label: string;
  branches: Branch[];
  current?: string;
  onPick(key: string): void;
  onExpand?(key: string, expanded: boolean): void;
}

function reveal(line: HTMLElement | null): void {
  line?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The visible lines of a keyword tree, or a flat list. It is one tab stop, and arrow keys move within it. */
export function KeywordList({ label, branches, current, onPick, onExpand }: Props) {
  const { shown, more } = usePaged(branches, 500);
  const stop = shown.find(({ key }) => key === current) ?? shown[0];
  const isTree = branches.some(({ expanded }) => expanded !== undefined);

  function onKeyDown(event: KeyboardEvent, { key, expanded }: Branch) {
    const { nextElementSibling, previousElementSibling } = event.currentTarget;
    const focus = (element: Element | null) => () => (element as HTMLElement | null)?.focus();
    const action = {
      ArrowDown: focus(nextElementSibling),
      ArrowUp: focus(previousElementSibling),
      ArrowRight: () => expanded === false && onExpand?.(key, true),
      ArrowLeft: () => expanded && onExpand?.(key, false),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  return (
    <nav className="side-list" aria-label={label}>
      {shown.map((branch) => {
        const { key, name, count, depth = 0, expanded } = branch;
        const Twist = expanded ? ChevronDown : ChevronRight;
        return (
          <button
            key={key}
            type="button"
            className="branch"
            ref={key === current ? reveal : undefined}
            style={{ paddingLeft: 10 + 14 * depth }}
            tabIndex={branch === stop ? 0 : -1}
            aria-current={key === current}
            aria-expanded={expanded}
            onKeyDown={(event) => onKeyDown(event, branch)}
            onClick={() => {
              if (expanded !== undefined) onExpand?.(key, !expanded || key !== current);
              onPick(key);
            }}
          >
            {isTree && <Twist visibility={expanded === undefined ? "hidden" : undefined} />}
            {name}
            <small>{count > 0 && numeral(count)}</small>
          </button>
        );
      })}
      {more}
    </nav>
  );
}
