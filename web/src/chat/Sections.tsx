import type { ComponentChildren, JSX } from "preact";
import type { Activity, Collection, Item, RecordExposure } from "../api.gen";
import { type Word, wordsOf } from "../lib/route";
import { Decisions } from "../record/Authorization";
import { OutcomeTag } from "../record/CallCard";
import { Checks } from "../record/Checks";
import { Entries, StateDiff } from "../record/Diff";
import { Exposure } from "../record/Exposure";
import { ItemLink } from "../record/ItemLink";
import { Seed } from "../record/Seed";
import { Fold } from "../ui/Fold";
import { Some } from "../ui/Paging";
import { Text } from "../ui/Text";

export const filters = wordsOf("filter");
type Filter = Word<"filter">;

export const filterNames = { tools: "Tools", authorization: "Authorization", diff: "Diff", parity: "Verdict" };

interface Props {
  of: Activity;
  exposure?: RecordExposure;
  seed?: Collection[] | undefined;
  items: Item[];
  world: string;
  /** Folds the sections of every other kind. */
  filter: Filter | undefined;
}

/** The sections of one group of activity. Those with nothing in them are left out. */
export function Sections({ of, exposure, seed = [], items, world, filter }: Props): JSX.Element {
  const { counts } = of;
  const calls = items.filter((item) => item.kind === "call");
  const acts = items.filter((item) => item.kind === "act");
  const section = (
    kind: Filter,
    title: string,
    note: string | number,
    body: ComponentChildren,
    usual = true,
  ): JSX.Element => (
    <Fold
      class={`part part-${kind}`}
      open={filter ? filter === kind : usual}
      summary={
        <>
          <span class="label grow">{title}</span>
          <span class="faint">{note}</span>
        </>
      }
    >
      {body}
    </Fold>
  );
  const redacted = counts.redactions > 0;
  return (
    <>
      {exposure && section("tools", "Exposed tools", counts.tools, <Exposure of={exposure} world={world} />, false)}
      {calls.length > 0 && section("tools", "Calls", calls.length, <Calls of={calls} />)}
      {calls.length > 0 &&
        section(
          "authorization",
          "Authorization",
          counts.denied ? `${counts.denied} denied` : "none denied",
          <Decisions items={calls} />,
          counts.denied > 0 || redacted,
        )}
      {acts.length + of.wakes.length > 0 &&
        section(
          "control",
          world,
          acts.length + of.wakes.length,
          <div class="stack">
            {acts.length > 0 && <Calls of={acts} />}
            {of.wakes.length > 0 && (
              <div class="wakes">
                <span class="label">Wakes</span>
                <Entries of={of.wakes} />
              </div>
            )}
          </div>,
        )}
      {of.diff.length > 0 && section("diff", "Diff", counts.changes, <StateDiff of={of} />)}
      {seed.length > 0 && section("diff", "Seeded state", seed.length, <Seed of={seed} />, of.diff.length === 0)}
      {of.checks.length + of.reason.length > 0 &&
        section(
          "parity",
          "Verdict",
          `${counts.checksPassed} of ${counts.checks} held`,
          of.checks.length ? (
            <Checks of={of.checks} />
          ) : (
            <p class="prose">
              <Text of={of.reason} />
            </p>
          ),
        )}
    </>
  );
}

function Calls({ of }: { of: Item[] }): JSX.Element {
  return (
    <div class="rows">
      <Some of={of}>
        {({ index, call, entries, kind }) =>
          call && (
            <div key={index} class="row">
              <p class="spread">
                <span class="grow">
                  <ItemLink item={index} label={call.tool} number={call.number} />
                </span>
                <OutcomeTag of={call} />
              </p>
              <code class="faint clip">{call.output ? <Text of={call.output.line} /> : call.code}</code>
              {kind === "act" && entries && <Entries of={entries} />}
            </div>
          )
        }
      </Some>
    </div>
  );
}
