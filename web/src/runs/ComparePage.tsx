import type { JSX } from "preact";
import type { Comparison, Match, Pair, Shift, Verdict } from "../api.gen";
import { path, useApi } from "../lib/api";
import { href, type Route } from "../lib/route";
import { Frame } from "../shell/Frame";
import { Pager, pageOf } from "../ui/Paging";
import { Facts } from "../ui/Parts";
import { Status } from "../ui/States";
import { Badge } from "../ui/Verdict";
import { Marks } from "./Grid";
import { Axis, RateRow, series } from "./RatePlot";

const shifts: Record<Shift, Verdict> = {
  regressed: "fail",
  fixed: "pass",
  worse: "error",
  better: "skipped",
  same: "skipped",
  unpaired: "skipped",
};

export function ComparePage({ route }: { route: Route }): JSX.Element {
  const [before = "", after = "last"] = route.id.split("/");
  const answer = useApi<Comparison>(path`/runs/${before}/compare/${after}?page=${pageOf(route)}`);
  const found = answer.latest;
  return (
    <Frame
      title="Two runs compared"
      section="runs"
      runState={answer.error ? "failed" : answer.data ? "settled" : "pending"}
    >
      <div class="scroll">
        <div class="column wide">
          <div class="stack tight">
            <p class="faint">
              <a href="#/runs">Runs</a> / Comparison
            </p>
            <div class="toolbar">
              <h1 class="title grow">
                <a href={href("runs", before)}>
                  <code>{before}</code>
                </a>{" "}
                →{" "}
                <a href={href("runs", after)}>
                  <code>{after}</code>
                </a>
              </h1>
              <a class="button" href={href("compare", `${after}/${before}`)}>
                Swap
              </a>
            </div>
          </div>
          {!found && <Status of={answer} noun="the comparison" />}
          {found && (
            <>
              {found.matches.map((match) => (
                <Matched of={match} />
              ))}
              {found.notes.map((note) => (
                <p key={note} class="notice tone-skipped">
                  {note}
                </p>
              ))}
              <div class="toolbar">
                <h2 class="grow">Scenarios that differ</h2>
                <Pager of={found} noun="scenario" />
              </div>
              {found.pairs.length ? (
                <Pairs of={found.pairs} named={found.matches.length > 1} />
              ) : (
                <p class="sheet padded none">None.</p>
              )}
            </>
          )}
        </div>
      </div>
    </Frame>
  );
}

function Matched({ of }: { of: Match }): JSX.Element {
  return (
    <div class="plots">
      <div class="sheet padded plot">
        <div class={series(1)}>
          <RateRow prefix="Before" score={of.before} />
        </div>
        <div class={series(0)}>
          <RateRow prefix="After" score={of.after} />
        </div>
        <Axis />
      </div>
      <div class="sheet padded plot">
        {of.difference && <strong class="figure">{of.difference}</strong>}
        <p class="conclusion">{of.conclusion}</p>
        <Facts of={of.facts} />
      </div>
    </div>
  );
}

function Pairs({ of, named }: { of: Pair[]; named: boolean }): JSX.Element {
  return (
    <div class="sheet table">
      <table class="grid">
        <thead>
          <tr>
            {["Scenario", "Change", "Before", "After"].map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {of.map((pair) => (
            <tr data-shift={pair.shift}>
              <th scope="row">
                <code>{pair.scenario}</code> {named && <code class="faint">{pair.agent}</code>}
              </th>
              <td>
                <Badge verdict={shifts[pair.shift]} label={pair.shift} />{" "}
                {pair.edited && <span class="tag">scenario edited</span>}
              </td>
              <td data-label="Before">
                <Marks of={pair.before} />
              </td>
              <td data-label="After">
                <Marks of={pair.after} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
