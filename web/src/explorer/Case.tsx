import type { JSX } from "preact";
import type { Played, Scenario, Turn } from "../api.gen";
import type { Answer } from "../lib/api";
import { count } from "../lib/format";
import { amended, go, href } from "../lib/route";
import { Outcome } from "../record/Outcome";
import { Transcript } from "../record/Transcript";
import { Icon } from "../ui/Icon";
import { Heading } from "../ui/Parts";
import { Empty, Problem, Waiting } from "../ui/States";
import { Badge, verdictNames } from "../ui/Verdict";

interface Props {
  scenario: Scenario;
  played: Answer<Played>;
  /** Whether the route asks for the script to be played. */
  wanted: boolean;
  onInspect: () => void;
}

export function Case({ scenario, played, wanted, onInspect }: Props): JSX.Element {
  const { data, error } = played;
  const running = wanted && !data && !error;
  const run = (): void => {
    if (!running) played.again();
    go(amended({ run: "fake" }));
  };
  const inspect = (turn: Turn): void => {
    go(amended({ view: "diff", turn: turn.number }));
    onInspect();
  };
  return (
    <>
      <div class="head">
        <Heading id={scenario.id} title={scenario.title} />
        <div class="toolbar">
          <span class="tags grow">
            {[...new Set([scenario.world, count(scenario.turns, "turn"), ...scenario.tags])].map((tag) => (
              <span key={tag} class="tag">
                {tag}
              </span>
            ))}
          </span>
          <a class="button" href={href("chat", scenario.id)}>
            <Icon name="chat" />
            Chat
          </a>
          <button
            type="button"
            class="button primary run"
            aria-disabled={running}
            aria-describedby={running ? "running" : undefined}
            onClick={run}
          >
            <Icon name="play" />
            Run the script
          </button>
        </div>
      </div>
      <div class="scroll">
        <div class="column">
          <p class="unseen" role="status">
            {data && `The run has settled: ${verdictNames[data.trial.whole.verdict]}.`}
          </p>
          {running && <Waiting id="running">Playing the script in a fresh world…</Waiting>}
          {error && <Problem title="The script could not be played" message={error.message} onAction={played.again} />}
          {!wanted && (
            <Empty icon="play">
              <Badge verdict="not_run" />
              <p>Run the script to see its transcript, diff and verdict. No model is called, and nothing is stored.</p>
            </Empty>
          )}
          {data && (
            <>
              <Outcome trial={data.trial} />
              <Transcript trial={data.trial} items={data.items} onTurn={inspect} />
              {scenario.tags.includes("restraint") && <p class="none">Nothing further was called.</p>}
            </>
          )}
        </div>
      </div>
    </>
  );
}
