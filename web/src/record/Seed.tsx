import type { JSX } from "preact";
import type { Collection } from "../api.gen";
import { number } from "../lib/format";
import { Fold } from "../ui/Fold";
import { Entries } from "./Diff";

/** The world as the agent found it. */
export function Seed({ of }: { of: readonly Collection[] }): JSX.Element {
  return (
    <div class="seed">
      {of.map(({ name, size, entries }) => (
        <Fold
          key={name}
          class="quiet"
          summary={
            <>
              <code class="grow">{name}</code>
              <span class="faint">{number(size)}</span>
            </>
          }
        >
          <Entries of={entries} />
          {size > entries.length && <p class="faint">and {number(size - entries.length)} more</p>}
        </Fold>
      ))}
    </div>
  );
}
