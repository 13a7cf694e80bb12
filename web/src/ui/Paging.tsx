import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Paging } from "../api.gen";
import { count, number } from "../lib/format";
import { amended, go, type Route, whole } from "../lib/route";
import { Icon } from "./Icon";

/** The page that a route asks for, counted from 0 as the server does. Routes count from 1. */
export function pageOf(route: Route): number {
  return Math.max(0, (whole(route, "page") ?? 1) - 1);
}

/** Turns pages by changing the route. Without a noun it gives no totals, for a list that is not counted to its end. */
export function Pager({ of, noun }: { of: Paging; noun?: string }): JSX.Element | null {
  const page = of.page + 1;
  if (of.pages <= 1 && page <= 1) return null;
  const turn = (to: number): void =>
    go(amended({ page: Math.max(1, Math.min(of.pages, Math.trunc(to) || 1)), item: undefined }));
  return (
    <div class="pager" data-page={page}>
      {noun && <span>{count(of.total, noun)}</span>}
      <button
        type="button"
        class="button"
        aria-label="Previous page"
        aria-disabled={page <= 1}
        onClick={() => turn(page - 1)}
      >
        <Icon name="back" />
      </button>
      <label>
        Page{" "}
        <input
          key={page}
          type="number"
          min={1}
          max={of.pages}
          defaultValue={page}
          onChange={(e) => turn(e.currentTarget.valueAsNumber)}
        />{" "}
        {noun && `of ${number(of.pages)}`}
      </label>
      <button
        type="button"
        class="button"
        aria-label="Next page"
        aria-disabled={page >= of.pages}
        onClick={() => turn(page + 1)}
      >
        <Icon name="chevron" />
      </button>
    </div>
  );
}

interface SomeProps<T> {
  of: readonly T[];
  first?: number;
  children: (item: T, index: number) => ComponentChildren;
}

/** The start of a list that may be very long, and a button for more. */
export function Some<T>({ of, first = 50, children }: SomeProps<T>): JSX.Element {
  const [more, setMore] = useState(0);
  const shown = first + more;
  return (
    <>
      {of.slice(0, shown).map(children)}
      {of.length > shown && (
        <button type="button" class="link more" onClick={() => setMore(more + 200)}>
          Show more ({number(of.length - shown)} left)
        </button>
      )}
    </>
  );
}
