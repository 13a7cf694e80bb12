import type { JSX } from "preact";
import type { RecordTally, RunHead } from "../api.gen";
import { count, number } from "../lib/format";

function parts({ passed, failed, errors, skipped }: RecordTally): [string, number, string][] {
  return [
    ["pass", passed, `${number(passed)} passed`],
    ["fail", failed, `${number(failed)} failed`],
    ["error", errors, count(errors, "error")],
    ["skipped", skipped, `${number(skipped)} skipped`],
  ];
}

export function tallyText(tally: RecordTally): string {
  return (
    parts(tally)
      .flatMap(([, n, text]) => (n ? [text] : []))
      .join(" · ") || "No trials"
  );
}

/** A run's verdicts as a bar, of which the part still to come is empty. */
export function Progress({ run }: { run: RunHead }): JSX.Element {
  // The failures of a run that passes are known or allowed, so they are not drawn in red.
  const tone = (verdict: string): string =>
    `tone-${verdict === "fail" && run.verdict === "pass" ? "skipped" : verdict}`;
  const { failed, errors } = run.variantTally;
  return (
    <div class="progress">
      <div class="meter" aria-hidden="true">
        {parts(run.tally).map(
          ([verdict, n]) => n > 0 && <span key={verdict} class={tone(verdict)} style={{ flexGrow: n }} />,
        )}
        {failed > 0 && <span class="tone-fail" style={{ flexGrow: failed }} />}
        {errors > 0 && <span class="tone-error" style={{ flexGrow: errors }} />}
        {run.done < run.planned && <span class="to-come" style={{ flexGrow: run.planned - run.done }} />}
      </div>
      <span class="faint">
        {run.headline}
        {run.done < run.planned && ` · ${number(run.done)} of ${number(run.planned)} done`}
      </span>
    </div>
  );
}

export function Labels({ of }: { of: RunHead }): JSX.Element | null {
  if (of.labels.length === 0) return null;
  return (
    <span class="tags labels">
      {of.labels.map((label) => (
        <span key={label} class="tag">
          {label}
        </span>
      ))}
    </span>
  );
}
