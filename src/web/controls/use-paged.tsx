import { useState } from "react";
import { numeral } from "../../numbers.ts";

/** The start of a long list, and a button for more of it. */
export function usePaged<Item>(items: Item[], size: number) {
  const [count, setCount] = useState(size);
  const more = items.length > count && (
    <button type="button" className="button quiet" onClick={() => setCount(count + size)}>
      Show more ({numeral(items.length - count)} left)
    </button>
  );
  return { shown: items.slice(0, count), more };
}
