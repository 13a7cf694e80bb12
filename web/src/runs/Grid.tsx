import type { ComponentChildren, JSX } from "preact";
import type { Cell, Grid, Show, Verdict } from "../api.gen";
import { exported } from "../lib/api";
import { href } from "../lib/route";
import { plain } from "../ui/Text";
import { verdictNames } from "../ui/Verdict";
import { tallyText } from "./Tally";

interface TableProps {
  columns: string[];
  caption?: ComponentChildren;
  children: ComponentChildren;
}

/** A table whose cells are stacked on a phone, each under its data-label. */
export function Table({ columns, caption, children }: TableProps): JSX.Element {
  return (
    <div class="sheet table">
      <table class="grid">
        {caption && <caption>{caption}</caption>}
        <thead>
          <tr>
            {columns.map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Scenarios by agents, with a link to each trial. */
export function GridTable({ of, show }: { of: Grid; show: Show | undefined }): JSX.Element {
  if (of.rows.length === 0) return <p class="sheet padded none">No scenario fits.</p>;
  return (
    <Table columns={["Scenario", ...of.agents]}>
      {of.rows.map((row) => (
        <tr>
          <th scope="row">
            <a class="plain" href={exported ? undefined : href("history", row.scenario)}>
              <code>{row.scenario}</code>
            </a>
            {row.continued && <span class="faint"> continued</span>}
          </th>
          {row.cells.map((cell, i) => (
            <td data-label={of.agents[i]}>
              <Marks of={cell} show={show} />
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}

// Characters, not icons: a page may hold thousands of marks.
const signs: Partial<Record<Verdict, string>> = { pass: "✓", fail: "✕", error: "!", skipped: "–" };

export function Marks({ of, show }: { of: Cell; show?: Show | undefined }): JSX.Element {
  return (
    <div class="marks">
      {of.trials.map(({ id, number, verdict, reason, fault, outcome }) => {
        const label = [
          `Trial ${number}${fault ? ` with ${fault}` : ""}: ${outcome ?? verdictNames[verdict]}`,
          plain(reason),
        ]
          .filter(Boolean)
          .join(". ");
        return (
          <a
            key={id}
            class={`mark tone-${verdict}${fault ? " swept" : ""}`}
            href={href("trials", id, { show })}
            title={label}
            aria-label={label}
          >
            {signs[verdict]}
          </a>
        );
      })}
      {of.trials.length !== 1 && (of.trials.length === 0 || of.trials.some((mark) => !mark.fault)) && (
        <span class="faint">{tallyText(of.tally)}</span>
      )}
      {of.flaky && <span class="badge tone-error">flaky</span>}
      {of.known && (
        <span class="badge tone-skipped" title={plain(of.known)}>
          known to fail
        </span>
      )}
    </div>
  );
}
