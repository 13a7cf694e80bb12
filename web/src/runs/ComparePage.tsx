import type { JSX } from "preact";
import type { CompareChange, Comparison, Match, Pair, Verdict } from "../api.gen";
import { path, useApi } from "../lib/api";
import { amended, go, href, type Route } from "../lib/route";
import { Icon } from "../ui/Icon";
import { Pager, pageOf } from "../ui/Paging";
import { Facts } from "../ui/Parts";
import { Status } from "../ui/States";
import { Badge } from "../ui/Verdict";
import { Marks, Table } from "./Grid";
import { Axis, RateRow, series } from "./RatePlot";
import { stateOf, Wide } from "./Wide";

const tones: Partial<Record<CompareChange, Verdict>> = {
  regression: "fail",
  fix: "pass",
  worse: "error",
  undecided: "error",
};

export function ComparePage({ route }: { route: Route }): JSX.Element {
  const [before = "", after = "last"] = route.id.split("/");
  const agents = { before: route.params.get("before") ?? "", after: route.params.get("after") ?? "" };
  const answer = useApi<Comparison>(
    path`/runs/${before}/compare/${after}?page=${pageOf(route)}&before=${agents.before}&after=${agents.after}`,
  );
  const found = answer.error ? undefined : answer.latest;
  const link = (id: string): JSX.Element => (
    <a href={href("runs", id)}>
      <code>{id}</code>
    </a>
  );
  const choice = (side: "before" | "after", label: string): JSX.Element => (
    <label class="field">
      {label}
      <select
        name={side}
        value={agents[side]}
        onChange={(e) => go(amended({ [side]: e.currentTarget.value, page: undefined }))}
      >
        <option value="">All agents</option>
        {found?.[side].agents.map((agent) => (
          <option key={agent} value={agent}>
            {agent}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <Wide
      title="Two runs compared"
      trail="Comparison"
      state={stateOf(answer)}
      heading={
        <>
          {link(found?.before.id ?? before)} → {link(found?.after.id ?? after)}
        </>
      }
      beside={
        <a class="button" href={href("compare", `${after}/${before}`, { before: agents.after, after: agents.before })}>
          Swap
        </a>
      }
    >
      {!found && <Status of={answer} noun="the comparison" />}
      {found && (
        <>
          <div class="toolbar">
            {choice("before", "Before")}
            {choice("after", "After")}
          </div>
          <p class={`notice spread tone-${found.verdict}`} data-verdict={found.verdict}>
            <Icon name={found.verdict} />
            {found.conclusion}
          </p>
          {found.matches.map((match) => (
            <Matched of={match} />
          ))}
          {found.notes.map((note) => (
            <p key={note} class="notice tone-skipped">
              {note}
            </p>
          ))}
          {found.matches.length > 0 && (
            <>
              <div class="toolbar">
                <h2 class="grow">Scenarios that differ</h2>
                <Pager of={found} noun="scenario" />
              </div>
              <Pairs of={found.pairs} named={found.matches.length > 1} />
            </>
          )}
        </>
      )}
    </Wide>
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
  if (of.length === 0) return <p class="sheet padded none">None.</p>;
  return (
    <Table columns={["Scenario", "Change", "Before", "After"]}>
      {of.map((pair) => (
        <tr data-change={pair.change}>
          <th scope="row">
            <code>{pair.scenario}</code> {named && <code class="faint">{pair.agent}</code>}{" "}
            {pair.before.trials[0] && pair.after.trials[0] && (
              <a href={href("trials", pair.before.trials[0].id, { beside: pair.after.trials[0].id })}>side by side</a>
            )}
          </th>
          <td>
            <Badge verdict={tones[pair.change] ?? "skipped"} label={pair.change} />{" "}
            <span class="faint">{pair.note}</span> {pair.edited && <span class="tag">scenario edited</span>}
          </td>
          <td data-label="Before">
            <Marks of={pair.before} />
          </td>
          <td data-label="After">
            <Marks of={pair.after} />
          </td>
        </tr>
      ))}
    </Table>
  );
}
