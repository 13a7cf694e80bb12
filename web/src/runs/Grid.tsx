import type { JSX } from "preact";
import type { Cell, Grid, Verdict } from "../api.gen";
import { href } from "../lib/route";
import { plain } from "../ui/Text";
import { verdictNames } from "../ui/Verdict";
import { tallyText } from "./Tally";

/** Scenarios by agents, with a link to each trial. */
export function GridTable({ of }: { of: Grid }): JSX.Element {
  if (of.rows.length === 0) return <p class="sheet padded none">No scenario fits.</p>;
  return (
    <div class="sheet table">
      <table class="grid">
        <thead>
          <tr>
            <th scope="col">Scenario</th>
            {of.agents.map((agent) => (
              <th key={agent} scope="col">
                <code>{agent}</code>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {of.rows.map((row) => (
            <tr>
              <th scope="row">
                <code>{row.scenario}</code>
                {row.continued && <span class="faint"> continued</span>}
              </th>
              {row.cells.map((cell, i) => (
                <td data-label={of.agents[i]}>
                  <Marks of={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

// Characters, not icons: a page may hold thousands of marks.
const signs: Record<Verdict, string> = { pass: "✓", fail: "✕", error: "!", skipped: "–", pending: "…", not_run: "·" };

export function Marks({ of }: { of: Cell }): JSX.Element {
  return (
    <div class="marks">
      {of.trials.map(({ id, number, verdict, reason, fault }) => {
        const label = [`Trial ${number}${fault ? ` with ${fault}` : ""}: ${verdictNames[verdict]}`, plain(reason)]
          .filter(Boolean)
          .join(". ");
        return (
          <a
            key={id}
            class={`mark tone-${verdict}${fault ? " swept" : ""}`}
            href={href("trials", id)}
            title={label}
            aria-label={label}
          >
            {signs[verdict]}
          </a>
        );
      })}
      {of.trials.length !== 1 && <span class="faint">{tallyText(of.tally)}</span>}
      {of.flaky && <span class="badge tone-error">flaky</span>}
      {of.known && (
        <span class="badge tone-skipped" title={plain(of.known)}>
          known to fail
        </span>
      )}
    </div>
  );
}
