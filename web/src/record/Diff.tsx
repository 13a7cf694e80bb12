import type { JSX } from "preact";
import type { Activity, Change, Domain, Entry } from "../api.gen";
import { count } from "../lib/format";
import { Fold } from "../ui/Fold";
import { Some } from "../ui/Paging";
import { Names } from "../ui/Parts";
import { Text } from "../ui/Text";
import { LineDiff } from "./LineDiff";
import { Brief, Whole } from "./Value";

export function Diff({ of }: { of: readonly Domain[] }): JSX.Element {
  return (
    <>
      {of.map((domain) => (
        <div key={domain.name} class="domain" data-domain={domain.name}>
          <code class="domain-name">{domain.name}</code>
          <Some of={domain.changes}>{(change) => <Row of={change} />}</Some>
          {domain.more ? <p class="change faint">{count(domain.more, "more change")} in the record</p> : null}
        </div>
      ))}
    </>
  );
}

function Row({ of: { op, path, before, after, lines } }: { of: Change }): JSX.Element {
  return (
    <div class="change">
      <div>
        <Text of={path} /> {op !== "changed" && <span class="faint">{op}</span>}
      </div>
      {lines.length > 0 && <LineDiff of={lines} />}
      {before && (
        <del>
          <Brief of={before} />
        </del>
      )}
      {after && (
        <ins>
          <Brief of={after} />
        </ins>
      )}
    </div>
  );
}

/** The diff of a turn or a trial, with the domains that it left alone folded away. */
export function StateDiff({ of }: { of: Activity }): JSX.Element {
  return (
    <div class="stack">
      {of.diff.length ? <Diff of={of.diff} /> : <p class="none">Nothing changed.</p>}
      {of.unchanged.length > 0 && (
        <Fold class="quiet" summary={count(of.unchanged.length, "unchanged collection")}>
          <Names of={of.unchanged} />
        </Fold>
      )}
    </div>
  );
}

/** What was written to the world's ledgers: audit entries, decisions, wakes. */
export function Entries({ of }: { of: readonly Entry[] }): JSX.Element {
  return (
    <div class="entries">
      <Some of={of}>
        {(entry) => (
          <Fold
            class="quiet"
            summary={
              <span>
                <code>{entry.id}</code>{" "}
                <span class="faint">
                  <Text of={entry.summary} />
                </span>
              </span>
            }
          >
            <Whole of={entry.value} />
          </Fold>
        )}
      </Some>
    </div>
  );
}
