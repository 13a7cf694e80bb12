import type { ComponentChildren, JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Call, Disposition, Item, Outcome } from "../api.gen";
import { Icon } from "../ui/Icon";
import { Text } from "../ui/Text";
import { Decision } from "./Authorization";
import { Diff, Entries } from "./Diff";
import { Spotlight } from "./spotlight";
import { Tree } from "./Tree";
import { Whole } from "./Value";

const dispositions: Record<Disposition, string> = {
  always: "Always tool",
  optional: "Optional tool",
  withheld: "Withheld tool",
  unknown: "Unknown tool",
  world: "No tool",
};

const tones: Record<Outcome, string> = {
  read: "skipped",
  committed: "accent",
  denied: "fail",
  absent: "fail",
  failed: "error",
  unclear: "error",
};

export function OutcomeTag({ of }: { of: Call }): JSX.Element {
  if (of.wrote) return <span class="badge tone-accent wrote">wrote</span>;
  return (
    <span class={`badge outcome tone-${tones[of.outcome]}`}>
      {of.outcome === "denied" && <Icon name="lock" />}
      {of.outcome}
    </span>
  );
}

/** An agent's call or a world's act, folded to one line. A refusal shows even then. */
export function CallCard({ item, call, world }: { item: Item; call: Call; world: string }): JSX.Element {
  const spot = useContext(Spotlight);
  const lit = spot.item === item.index;
  const [open, setOpen] = useState(lit);
  useEffect(() => {
    if (lit) setOpen(true);
  }, [lit, spot.asked]);
  const act = item.kind === "act";
  return (
    <div class={`card ${act ? "act" : "call"}`} data-outcome={call.outcome}>
      <button type="button" class="card-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={act ? "world" : "tool"} />
        {act && <span class="who">{world}</span>}
        <code class="tool">
          <Text of={call.tool} />
        </code>
        <code class="args">
          <Text of={call.args.line} />
        </code>
        {call.fault && (
          <span class="badge tone-error">
            <Icon name="bolt" />
            {call.fault}
          </span>
        )}
        <OutcomeTag of={call} />
        <Icon name="chevron" />
      </button>
      {item.requests && (
        <div class="requests">
          <Entries of={item.requests} />
        </div>
      )}
      {call.warning && <p class="refusal tone-error">{call.warning}</p>}
      {call.message && (
        <p class={`refusal prose tone-${tones[call.outcome]}`}>
          <code>{call.code}</code> <Text of={call.message} />
          {call.retryable && " (retryable)"}
          {call.wrote && " The call changed the world all the same."}
        </p>
      )}
      {open && (
        <div class="card-body">
          <Part name="Arguments">
            <Whole of={call.args} />
          </Part>
          {call.authorization && (
            <Part name={dispositions[call.disposition]}>
              <Decision of={call.authorization} redactions={item.redactions} />
            </Part>
          )}
          {item.diff && (
            <Part name="Changed">
              <Diff of={item.diff} />
            </Part>
          )}
          {call.tree && (
            <Part name="Observation">
              <div class="tree">
                <Tree of={call.tree} />
              </div>
            </Part>
          )}
          {call.output && (
            <Part name="Result">
              <Whole of={call.output} />
            </Part>
          )}
          {item.entries && (
            <Part name="Recorded as">
              <Entries of={item.entries} />
            </Part>
          )}
        </div>
      )}
    </div>
  );
}

function Part({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="stack tight">
      <span class="label">{name}</span>
      {children}
    </div>
  );
}
