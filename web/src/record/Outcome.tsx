import type { JSX } from "preact";
import type { Counts, Trial, Verdict } from "../api.gen";
import { exported } from "../lib/api";
import { count } from "../lib/format";
import { href } from "../lib/route";
import { Icon } from "../ui/Icon";
import { Text } from "../ui/Text";
import { verdictNames } from "../ui/Verdict";
import { Checks } from "./Checks";

const meanings: Partial<Record<Verdict, string>> = {
  error:
    "Something other than the agent broke, or an expectation could not be decided. This counts neither for nor against the agent.",
  skipped: "Something that the trial needs is missing.",
};

export function tallied(counts: Counts): string {
  const parts = [
    counts.calls > 0 || counts.acts === 0 ? count(counts.calls, "call") : "",
    counts.denied > 0 && `${counts.denied} denied`,
    counts.acts > 0 && count(counts.acts, "act"),
    counts.changes > 0 ? count(counts.changes, "change") : "no change",
    counts.wakes > 0 && count(counts.wakes, "wake"),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The verdict on a whole trial, with what broke. */
export function Outcome({ trial }: { trial: Trial }): JSX.Element {
  const { whole, variant } = trial;
  const { reason, counts } = whole;
  const verdict = variant?.verdict ?? whole.verdict;
  return (
    <div class={`banner tone-${verdict}`} data-verdict={verdict}>
      <div class="banner-head">
        <Icon name={verdict} />
        <strong>{variant?.outcome ?? verdictNames[verdict]}</strong>
        <span>
          {trial.held} · {tallied(counts)}
        </span>
      </div>
      {variant && (
        <p>
          This repeats <a href={href("trials", variant.of)}>{variant.of}</a> <Text of={variant.change} />.{" "}
          {!exported && <a href={href("trials", trial.id, { beside: variant.of })}>Show them side by side</a>}
        </p>
      )}
      {(trial.stop || (reason.length > 0 && trial.failures.length === 0)) && (
        <p class="prose">
          {trial.stop && <code>{trial.stop.code} </code>}
          <Text of={trial.stop?.message ?? reason} />
        </p>
      )}
      {trial.known && (
        <p class="prose known">
          <strong>Known to fail: </strong>
          <Text of={trial.known} />
        </p>
      )}
      {variant?.advice && <p>{variant.advice}</p>}
      {verdict !== "fail" && meanings[whole.verdict] && <p>{meanings[whole.verdict]}</p>}
      {trial.failures.length > 0 && <Checks of={trial.failures} />}
    </div>
  );
}
